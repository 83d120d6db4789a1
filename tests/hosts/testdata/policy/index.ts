import { PolicyPack } from "@pulumi/policy";

new PolicyPack("house", {
    policies: [{
        name: "protected",
        description: "Data must be protected.",
        enforcementLevel: "mandatory",
        validateResource: (resource, report) => {
            if (/:(Bucket|Database|Volume)$/.test(resource.type) && !resource.opts.protect) {
                report("not protected");
            }
        },
    }],
});
