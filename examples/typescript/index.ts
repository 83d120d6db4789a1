import * as openstack from "@holdfast-iac/openstack";
import * as pulumi from "@pulumi/pulumi";

const config = new pulumi.Config();

// Keystone serves every region, so a new region is no reason to revoke this.
const credential = new openstack.identity.ApplicationCredential("credential", {
    region: config.get("credentialRegion"),
});

const network = new openstack.networking.Network("network");

// The provider wants to replace a port whose owner changes, but Neutron can update it.
const port = new openstack.networking.Port("port", {
    networkId: network.id,
    deviceOwner: config.get("deviceOwner") ?? "blue",
});

export const credentialId = credential.id;
export const portId = port.id;
