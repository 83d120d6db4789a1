name: app
runtime: yaml
resources:
  net: {type: "openstack:networking:Network", properties: {name: released}}
  subnet: {type: "openstack:networking:Subnet", properties: {networkId: "${net.id}", cidr: "2001:0DB8:0::/64", ipVersion: 6}}
  port: {type: "openstack:networking:Port", properties: {networkId: "${net.id}", deviceOwner: second, macAddress: "FA:16:3E:00:00:0A"}}
  group: {type: "openstack:networking:SecGroup", properties: {name: released}}
  rule:
    type: openstack:networking:SecGroupRule
    properties: {securityGroupId: "${group.id}", direction: ingress, ethertype: IPv4, remoteIpPrefix: 10.0.0.7}
