import { PolicyPack } from "@pulumi/policy";

new PolicyPack("house", {
    policies: [{
        name: "protected",
        description: "Volumes must be protected.",
        enforcementLevel: "mandatory",
        validateResource: (resource, report) => {
            if (resource.type.endsWith(":Volume") && !resource.opts.protect) {
                report("not protected");
            }
        },
    }],
});
