x-port: &port
  resource: openstack:networking:Port

rules:
  - {<<: *port, property: deviceOwner, then: keep, reason: the owner is set by hand}
  - {<<: *port, property: deviceId, when: "new != null", then: update}
  - {resource: "**::subnet#cidr", when: "sameCIDR(old, new)", then: same}
  - {resource: "**::group", property: description, then: replace}
  - {resource: "urn:pulumi:test::**", then: deny}
