import * as pulumi from "@pulumi/pulumi";

class Volume extends pulumi.CustomResource {}

export interface StoreArgs {
    label: pulumi.Input<string>;
}

export class Store extends pulumi.ComponentResource {
    constructor(name: string, args: StoreArgs, opts?: pulumi.ComponentResourceOptions) {
        super("store:index:Store", name, args, opts);
        new Volume("openstack:blockstorage/volume:Volume", `${name}-disk`, { size: 1, description: args.label }, { parent: this, version: "5.5.1" });
    }
}
