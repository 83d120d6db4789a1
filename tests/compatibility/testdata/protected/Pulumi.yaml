name: app
runtime: yaml
resources:
  net: {type: "openstack:networking:Network", properties: {name: before}}
  data: {type: "openstack:blockstorage:Volume", properties: {name: data, size: 1, availabilityZone: nova}}
  spare: {type: "openstack:blockstorage:Volume", properties: {name: spare, size: 1}}
plugins: # holdfast init
  languages: # holdfast init
    - {name: yaml, path: .holdfast/_program}
  providers: # holdfast init
    - {name: openstack, version: 5.5.1, path: .holdfast/openstack@5.5.1}
    - {name: openstack, path: .holdfast/openstack}
