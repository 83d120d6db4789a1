import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();
const release = config.require("release");

class Volume extends pulumi.CustomResource {
    constructor(name: string, args: pulumi.Inputs, opts: pulumi.CustomResourceOptions = {}) {
        super("openstack:blockstorage/volume:Volume", name, { size: 1, ...args }, { version: "5.5.1", ...opts });
    }
}

const parent = config.getBoolean("shelved") ? new pulumi.ComponentResource("acme:data:Shelf", "shelf") : undefined;
new Volume(config.require("name"), { name: "orders", description: release, region: config.require("region") }, {
    parent,
    // alias
});

new pulumi.ComponentResource("store:index:Store", "store", { label: release }, {}, true);

// Each release replaces the key, which keeps its ID.
const keys: pulumi.dynamic.ResourceProvider = {
    create: async (inputs) => ({ id: "acme", outs: inputs }),
    diff: async (_id, olds, news) => (olds.release === news.release ? { changes: false } : { changes: true, replaces: ["release"] }),
};
class Key extends pulumi.dynamic.Resource {}
new Key(keys, "key", { release });
