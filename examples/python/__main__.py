"""A credential and a port that survive edits which would otherwise replace them."""

import holdfast_openstack as openstack
import pulumi

config = pulumi.Config()

# Keystone serves every region, so a new region is no reason to revoke this.
credential = openstack.identity.ApplicationCredential(
    "credential",
    region=config.get("credentialRegion"),
)

network = openstack.networking.Network("network")

# The provider wants to replace a port whose owner changes, but Neutron can update it.
port = openstack.networking.Port(
    "port",
    network_id=network.id,
    device_owner=config.get("deviceOwner") or "blue",
)

pulumi.export("credentialId", credential.id)
pulumi.export("portId", port.id)
