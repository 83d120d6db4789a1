name: holdfast-yaml
description: A credential and a port that survive edits which would otherwise replace them.
runtime: yaml

config:
  credentialRegion:
    type: string
    default: ""
  deviceOwner:
    type: string
    default: blue

resources:
  # Keystone serves every region, so a new region is no reason to revoke this.
  credential:
    type: openstack:identity:ApplicationCredential
    properties:
      region: ${credentialRegion}

  network:
    type: openstack:networking:Network

  # The provider wants to replace a port whose owner changes, but Neutron can update it.
  port:
    type: openstack:networking:Port
    properties:
      networkId: ${network.id}
      deviceOwner: ${deviceOwner}

outputs:
  credentialId: ${credential.id}
  portId: ${port.id}
