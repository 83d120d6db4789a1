name: app
runtime: yaml
# The team's own comment.
resources:
  net: {type: "openstack:networking:Network", properties: {name: before}}
  data: {type: "openstack:blockstorage:Volume", properties: {name: data, size: 1, availabilityZone: nova}}
plugins: # holdfast init
  providers: # holdfast init
    - {name: openstack, version: 5.5.1, path: .holdfast/openstack@5.5.1}
    - {name: openstack, path: .holdfast/openstack}
