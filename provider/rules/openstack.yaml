# What Holdfast knows about terraform-provider-openstack v3.4.0.

locators:
  - "openstack:**#region"

global:
  - openstack:identity/applicationCredential:ApplicationCredential
  - openstack:identity/groupV3:GroupV3
  - openstack:identity/project:Project
  - openstack:identity/role:Role
  - openstack:identity/roleAssignment:RoleAssignment
  - openstack:identity/user:User

chosenIds:
  - openstack:compute/keypair:Keypair
  - openstack:compute/flavor:Flavor#flavorId
  - openstack:compute/quotaSetV2:QuotaSetV2
  - openstack:blockstorage/quoteSetV3:QuoteSetV3
  - openstack:networking/quotaV2:QuotaV2

identity:
  - openstack:compute/quotaSetV2:QuotaSetV2#projectId
  - openstack:blockstorage/quoteSetV3:QuoteSetV3#projectId
  - openstack:networking/quotaV2:QuotaV2#projectId
  - openstack:objectstorage/containerObject:ContainerObject#name
  - openstack:objectstorage/containerObject:ContainerObject#containerName

destructive:
  - openstack:compute/instance:Instance#imageId
  - openstack:compute/instance:Instance#imageName

blank:
  - openstack:compute/instance:Instance#flavorId
  - openstack:compute/instance:Instance#flavorName

rules:
  - resource: openstack:identity/applicationCredential:ApplicationCredential
    property: expiresAt
    when: sameTime(old, new)
    then: same
    reason: Keystone stores the expiry in UTC
  - resource: openstack:networking/subnet:Subnet
    property: cidr
    when: sameCIDR(old, new)
    then: same
    reason: Neutron respells the prefix
