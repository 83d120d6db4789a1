# What Holdfast knows about the resources of terraform-provider-openstack v3.4.0, which uses
# gophercloud v2.8.0. A legacy token (openstack:index/...) repeats the entries of its successor.

# `region` picks an endpoint from the catalog. Read writes it back without asking the API.
locators:
  - "openstack:**#region"

# One Keystone serves every region. An endpoint's own region is another input, `endpointRegion`.
# The two kinds of limit are left out on purpose: see chosenIds.
global:
  - openstack:identity/applicationCredential:ApplicationCredential
  - openstack:identity/ec2CredentialV3:Ec2CredentialV3
  - openstack:identity/endpointV3:EndpointV3
  - openstack:identity/groupV3:GroupV3
  - openstack:identity/inheritRoleAssignment:InheritRoleAssignment
  - openstack:identity/project:Project
  - openstack:identity/role:Role
  - openstack:identity/roleAssignment:RoleAssignment
  - openstack:identity/serviceV3:ServiceV3
  - openstack:identity/user:User
  - openstack:identity/userMembershipV3:UserMembershipV3

# For these, an answer from another region does not show that the object is the one asked for.
chosenIds:
  # The ID is a name.
  - openstack:compute/keypair:Keypair
  - openstack:objectstorage/container:Container
  - openstack:objectstorage/containerObject:ContainerObject
  # The user may choose the ID, or the flavor or image ID that it starts with.
  - openstack:compute/flavor:Flavor#flavorId
  - openstack:compute/flavorAccess:FlavorAccess
  - openstack:images/image:Image#imageId
  - openstack:images/imageAccess:ImageAccess
  - openstack:images/imageAccessAccept:ImageAccessAccept
  # The ID comes from a project, and every region has an answer for every project.
  - openstack:blockstorage/quoteSetV3:QuoteSetV3
  - openstack:compute/quotaSetV2:QuotaSetV2
  - openstack:dns/quotaV2:QuotaV2
  - openstack:loadbalancer/quota:Quota
  - openstack:networking/quotaV2:QuotaV2
  - openstack:objectstorage/accountV1:AccountV1
  # Every Nova counts its aggregates from 1.
  - openstack:compute/aggregateV2:AggregateV2
  # Read only parses the stored URL, so it succeeds anywhere.
  - openstack:objectstorage/tempUrl:TempUrl
  # Create sends `region` as the region that the limit applies to, and Keystone returns the limit
  # whichever region asks.
  - openstack:identity/limitV3:LimitV3
  - openstack:identity/registeredLimitV3:RegisteredLimitV3

identity:
  # Update writes to the object that the new value names.
  - openstack:blockstorage/quoteSetV3:QuoteSetV3#projectId
  - openstack:compute/quotaSetV2:QuotaSetV2#projectId
  - openstack:dns/quotaV2:QuotaV2#projectId
  - openstack:loadbalancer/quota:Quota#projectId
  - openstack:networking/quotaV2:QuotaV2#projectId
  - openstack:objectstorage/containerObject:ContainerObject#containerName
  - openstack:objectstorage/containerObject:ContainerObject#name
  # Update sets the security groups of the port that the new value names.
  - openstack:loadbalancer/loadBalancer:LoadBalancer#vipPortId
  - openstack:index/lbLoadbalancerV2:LbLoadbalancerV2#vipPortId
  # Update or Read looks for the object under this parent or owner.
  - openstack:compute/keypair:Keypair#userId
  - openstack:dns/zoneShareV2:ZoneShareV2#zoneId
  - openstack:identity/ec2CredentialV3:Ec2CredentialV3#userId
  - openstack:loadbalancer/l7PolicyV2:L7PolicyV2#listenerId
  - openstack:loadbalancer/l7RuleV2:L7RuleV2#l7policyId
  - openstack:loadbalancer/member:Member#poolId
  - openstack:loadbalancer/monitor:Monitor#poolId
  - openstack:networking/portForwardingV2:PortForwardingV2#floatingipId
  - openstack:networking/routerRoute:RouterRoute#routerId
  - openstack:sharedfilesystem/shareAccess:ShareAccess#shareId
  # Requests to Designate are made on behalf of this project.
  - openstack:dns/recordSet:RecordSet#projectId
  - openstack:dns/zone:Zone#projectId
  - openstack:dns/zoneShareV2:ZoneShareV2#projectId
  # The ID was made from the old value, so Update would apply the rest to the old object.
  - openstack:bgpvpn/portAssociateV2:PortAssociateV2#bgpvpnId
  - openstack:index/bgpvpnPortAssociateV2:BgpvpnPortAssociateV2#bgpvpnId
  - openstack:bgpvpn/routerAssociateV2:RouterAssociateV2#bgpvpnId
  - openstack:index/bgpvpnRouterAssociateV2:BgpvpnRouterAssociateV2#bgpvpnId
  - openstack:compute/flavor:Flavor#flavorId
  - openstack:containerinfra/nodeGroup:NodeGroup#clusterId
  - openstack:dns/recordSet:RecordSet#zoneId
  - openstack:images/image:Image#imageId
  - openstack:images/imageAccess:ImageAccess#imageId
  - openstack:images/imageAccess:ImageAccess#memberId
  - openstack:images/imageAccessAccept:ImageAccessAccept#imageId
  - openstack:images/imageAccessAccept:ImageAccessAccept#memberId
  - openstack:loadbalancer/members:Members#poolId
  - openstack:networking/floatingIpAssociate:FloatingIpAssociate#floatingIp
  - openstack:networking/portSecGroupAssociate:PortSecGroupAssociate#portId
  - openstack:networking/qosBandwidthLimitRule:QosBandwidthLimitRule#qosPolicyId
  - openstack:networking/qosDscpMarkingRule:QosDscpMarkingRule#qosPolicyId
  - openstack:networking/qosMinimumBandwidthRule:QosMinimumBandwidthRule#qosPolicyId
  - openstack:networking/routerInterface:RouterInterface#portId
  - openstack:networking/routerRoutesV2:RouterRoutesV2#routerId
  - openstack:objectstorage/accountV1:AccountV1#projectId

# The inputs that replace, and that Update sends all the same. A test compares this with the upstream's source.
inPlace:
  - openstack:dns/transferRequest:TransferRequest#targetProjectId
  - openstack:networking/port:Port#deviceId
  - openstack:networking/port:Port#deviceOwner
  # These replace only once the old flavor is deleted.
  - openstack:compute/instance:Instance#flavorId
  - openstack:compute/instance:Instance#flavorName

immutable:
  # Update sends these, and Keystone and Neutron refuse them.
  - openstack:identity/project:Project#domainId
  - openstack:identity/project:Project#isDomain
  - openstack:identity/project:Project#parentId
  - openstack:networking/subnetPool:SubnetPool#projectId
  # Update reads these only to unshelve or rebuild the server.
  - openstack:compute/instance:Instance#availabilityZone
  - openstack:compute/instance:Instance#blockDevices

destructive:
  # Update rebuilds the server, which wipes its root disk.
  - openstack:compute/instance:Instance#imageId
  - openstack:compute/instance:Instance#imageName
  - openstack:compute/instance:Instance#personalities
  # Update uploads the object again, and sends a body only if the content changed too. On their
  # own, these leave an empty object.
  - openstack:objectstorage/containerObject:ContainerObject#contentDisposition
  - openstack:objectstorage/containerObject:ContainerObject#contentEncoding
  - openstack:objectstorage/containerObject:ContainerObject#contentType
  - openstack:objectstorage/containerObject:ContainerObject#deleteAfter
  - openstack:objectstorage/containerObject:ContainerObject#deleteAt
  - openstack:objectstorage/containerObject:ContainerObject#detectContentType
  - openstack:objectstorage/containerObject:ContainerObject#metadata
  # Heat deletes an entry that leaves the template, is replaced, or whose condition turns false, unless the old template
  # retains it. `kinds` has the types that hold data, each with the properties that replace or rebuild it. A template at a
  # new URL cannot be read, so every entry may have left it. `changed` has the parameters that get another value.
  - resource:
      - openstack:orchestration/stackV1:StackV1#templateOpts
      - openstack:orchestration/stackV1:StackV1#parameters
    when: >-
      cel.bind(kinds, {
        'OS::Cinder::Volume': ['availability_zone', 'image', 'snapshot_id', 'source_volid'],
        'OS::Nova::Server': ['availability_zone', 'image', 'key_name', 'block_device_mapping_v2'],
        'OS::Swift::Container': ['name'], 'OS::Zaqar::Queue': ['name'], 'OS::Manila::Share': ['share_protocol', 'snapshot'],
        'OS::Trove::Instance': ['datastore_type', 'datastore_version'], 'OS::Trove::Cluster': ['name', 'datastore_type'],
        'OS::Magnum::Cluster': ['name', 'cluster_template'], 'OS::Barbican::Secret': ['name', 'payload'],
        'OS::Barbican::Order': ['name'], 'OS::Keystone::Project': [], 'OS::Heat::Stack': []},
      cel.bind(was, parse(olds.?templateOpts.?Bin.orValue(null)),
      cel.bind(now, parse(news.?templateOpts.?Bin.orValue(null)),
      cel.bind(changed, was.?parameters.orValue({}).filter(p,
        '%s'.format([olds.?parameters[?p].orValue(was.parameters[p].?default.orValue(''))]) !=
        '%s'.format([news.?parameters[?p].orValue(now.?parameters[?p].?default.orValue(''))])),
      was == null ? olds.?templateOpts.?URL != news.?templateOpts.?URL : was.?resources.orValue({}).exists(id,
        cel.bind(a, was.resources[id], cel.bind(b, now.?resources[?id].orValue(dyn(null)),
        cel.bind(kind, a.?properties.?resource_def.?type.orValue(a.?type.orValue('')),
        (kind in kinds || kind.matches('[.](ya?ml|template)$')) && !(a.?deletion_policy.orValue('') in ['Retain', 'retain']) && (
          b.?type != a.?type || b.?properties.?resource_def.?type != a.?properties.?resource_def.?type ||
          a.?type.orValue('') == 'OS::Heat::ResourceGroup' && cel.bind(counts,
            [[a, olds.?parameters.orValue(null), was], [b, news.?parameters.orValue(null), now]].map(side,
            cel.bind(count, side[0].?properties.?count.orValue(1), type(count) != map ? count : cel.bind(p, count.?get_param.orValue(''),
              side[1][?p].orValue(side[2].?parameters[?p].?default.orValue(null))))), shorter(counts[1], counts[0])) ||
          b.?condition.hasValue() && (b.?condition != a.?condition ||
            was.?conditions.orValue({}).exists(c, was.conditions[?c] != now.?conditions[?c]) ||
            changed.exists(p, '%s'.format([[a.condition, was.?conditions.orValue('')]]).matches('get_param: ' + p + '\\b'))) ||
          kinds[?kind].orValue([]).exists(key, a.?properties[?key] != b.?properties[?key] ||
            changed.exists(p, '%s'.format([a.?properties[?key].orValue('')]).matches('get_param: ' + p + '\\b'))))))))))))
    reason: Heat may delete a resource that holds data

blank:
  # Read empties both once the flavor is deleted, and CustomizeDiff then asks for a replacement.
  - openstack:compute/instance:Instance#flavorId
  - openstack:compute/instance:Instance#flavorName
  # Read stores "Image not found" once the image is deleted, and the next Update rebuilds.
  - openstack:compute/instance:Instance#imageName
  # Read looks up the network's name in a list, which is empty once the project cannot see it.
  - openstack:networking/floatingIp:FloatingIp#pool

takesAlong:
  - openstack:compute/instance:Instance#blockDevices[*].deleteOnTermination
  # Neutron's delete_network removes the subnets, and delete_security_group the rules.
  - {resource: openstack:networking/network:Network, contains: openstack:networking/subnet:Subnet, where: {id: networkId}}
  - {resource: openstack:networking/secGroup:SecGroup, contains: openstack:networking/secGroupRule:SecGroupRule, where: {id: securityGroupId}}
  # Designate deletes a zone's record sets, and Trove all that is in an instance.
  - {resource: openstack:dns/zone:Zone, contains: openstack:dns/recordSet:RecordSet, where: {id: zoneId}}
  - {resource: openstack:database/instance:Instance, contains: openstack:database/*:*, where: {id: instanceId}}
  # The provider empties a container under forceDestroy, and deletes a load balancer with cascade.
  - resource: openstack:objectstorage/container:Container
    contains: openstack:objectstorage/containerObject:ContainerObject
    where: {name: containerName}
  - {resource: openstack:loadbalancer/loadBalancer:LoadBalancer, contains: openstack:loadbalancer/*:*, where: {id: loadbalancerId}}
  - {resource: openstack:containerinfra/cluster:Cluster, contains: pulumi:providers:kubernetes}

# What Read stores in place of a blank.
placeholders:
  - Image not found

# Sources: Neutron 21.0.0 with neutron-lib 3.3.0, Nova 26.2.2, Barbican 23.0.0, Manila 23.0.1 and
# Octavia 19.0.0. A condition must not fail on a value that is null, absent or empty.
rules:
  # Times. Read writes them in UTC, in whole seconds.
  - &instant
    resource: openstack:identity/applicationCredential:ApplicationCredential
    property: expiresAt
    when: sameTime(old, new)
    then: same
    reason: both are the same instant
  - <<: *instant
    resource: openstack:keymanager/secretV1:SecretV1
    property: expiration
  - <<: *instant
    resource: openstack:keymanager/orderV1:OrderV1
    property: meta.expiration
  - <<: *instant
    resource: openstack:orchestration/stackV1:StackV1
    property: creationTime

  # Read drops the fraction of a second.
  - &second
    resource: openstack:identity/applicationCredential:ApplicationCredential
    property: expiresAt
    when: >-
      type(new) == string &&
      new.matches('^[0-9-]{10}T[0-9:]{8}([.][0-9]+)?(Z|[+-]00:00)$') &&
      old == new.substring(0, 19) + 'Z'
    then: same
    reason: the provider reads back whole seconds
  - <<: *second
    resource: openstack:keymanager/secretV1:SecretV1
    property: expiration
  - <<: *second
    resource: openstack:keymanager/orderV1:OrderV1
    property: meta.expiration

  # gophercloud sends an expiry's clock time and drops its offset, and the API takes that as UTC.
  # The instants differ, and a replacement would not mend that.
  - &clock
    resource: openstack:identity/applicationCredential:ApplicationCredential
    property: expiresAt
    when: >-
      type(new) == string &&
      new.matches('^[0-9-]{10}T[0-9:]{8}([.][0-9]+)?[+-][0-9]{2}:[0-9]{2}$') &&
      old == new.substring(0, 19) + 'Z'
    then: same
    warn: true
    reason: >-
      the provider drops the UTC offset, so the expiry is off by that much, and a replacement's would
      be too; write the time in UTC to get the instant that you mean
  - <<: *clock
    resource: openstack:keymanager/secretV1:SecretV1
    property: expiration
  - <<: *clock
    resource: openstack:keymanager/orderV1:OrderV1
    property: meta.expiration

  # Networks. Neutron compresses IPv6 and adds the mask of a single address.
  - &network
    resource: openstack:networking/subnet:Subnet
    property: cidr
    when: sameCIDR(old, new)
    then: same
    reason: both are the same network
  - <<: *network
    resource: openstack:networking/secGroupRule:SecGroupRule
    property: remoteIpPrefix
  - <<: *network
    resource: openstack:networking/routerRoute:RouterRoute
    property: destinationCidr
  - <<: *network
    resource: openstack:networking/subnetRoute:SubnetRoute
    property: destinationCidr
  # Manila's other kinds of access hold names here (_check_for_existing_access).
  - <<: *network
    resource: openstack:sharedfilesystem/shareAccess:ShareAccess
    property: accessTo
    when: >-
      [olds, news].all(r, has(r.accessType) && r.accessType == 'ip') && sameCIDR(old, new)

  # Addresses that may be IPv6, which has many spellings.
  - &address
    resource: openstack:compute/instance:Instance
    property: networks[*].fixedIpV6
    when: sameCIDR(old, new)
    then: same
    reason: both are the same address
  - <<: *address
    resource: openstack:compute/interfaceAttach:InterfaceAttach
    property: fixedIp
  - <<: *address
    resource: openstack:loadbalancer/loadBalancer:LoadBalancer
    property: vipAddress
  - <<: *address
    resource: openstack:index/lbLoadbalancerV2:LbLoadbalancerV2
    property: vipAddress
  - <<: *address
    resource: openstack:loadbalancer/member:Member
    property: address
  - <<: *address
    resource: openstack:networking/bgpPeerV2:BgpPeerV2
    property: peerIp
  - <<: *address
    resource: openstack:networking/routerRoute:RouterRoute
    property: nextHop
  - <<: *address
    resource: openstack:networking/subnetRoute:SubnetRoute
    property: nextHop
  - <<: *address
    resource: openstack:index/taasTapMirrorV2:TaasTapMirrorV2
    property: remoteIp

  # Depending on its extensions, Neutron respells a MAC address with colons in lower case
  # (convert_to_sanitized_mac_address) or stores it as typed. Correcting stored dashes is a change.
  - resource: openstack:networking/port:Port
    property: macAddress
    when: >-
      [old, new].all(m, type(m) == string && m.matches('^[[:xdigit:]]{2}([:-][[:xdigit:]]{2}){5}$')) &&
      old.lowerAscii() == new.lowerAscii().replace('-', ':')
    then: same
    reason: both are the same MAC address

  # Security group rules, as Neutron's securitygroups_db.py stores them and finds duplicates.
  # Both ends of the range count together. For ICMP they are type and code, so it is left out.
  - &allPorts
    resource: openstack:networking/secGroupRule:SecGroupRule
    property: portRangeMin
    when: >-
      [olds, news].all(r,
        has(r.protocol) &&
        r.protocol in ['tcp', '6', 'udp', '17', 'dccp', '33', 'sctp', '132', 'udplite', '136'] &&
        [has(r.portRangeMin) && r.portRangeMin != null ? r.portRangeMin : 0,
         has(r.portRangeMax) && r.portRangeMax != null ? r.portRangeMax : 0] in [[0, 0], [1, 65535]])
    then: same
    reason: Neutron stores the range of all ports as no range
  - <<: *allPorts
    property: portRangeMax
  - resource: openstack:networking/secGroupRule:SecGroupRule
    property: protocol
    when: >-
      [['icmp', '1'], ['igmp', '2'], ['ipip', '4'], ['tcp', '6'], ['egp', '8'], ['udp', '17'],
       ['dccp', '33'], ['ipv6-encap', '41'], ['ipv6-route', '43'], ['ipv6-frag', '44'],
       ['rsvp', '46'], ['gre', '47'], ['esp', '50'], ['ah', '51'], ['ipv6-icmp', '58'],
       ['ipv6-nonxt', '59'], ['ipv6-opts', '60'], ['ospf', '89'], ['vrrp', '112'], ['pgm', '113'],
       ['sctp', '132'], ['udplite', '136']].exists(names, old in names && new in names)
    then: same
    reason: these are the name and the number of one protocol
  - resource: openstack:networking/secGroupRule:SecGroupRule
    property: protocol
    when: >-
      [olds, news].all(r, has(r.ethertype) && r.ethertype == 'IPv6') &&
      [old, new].all(p, p in ['icmp', '1', 'icmpv6', 'ipv6-icmp', '58'])
    then: same
    reason: in an IPv6 rule, Neutron takes ICMP to mean ICMPv6
  # No prefix means any address only if the rule names no group. The provider reports no
  # difference for a group that the program stops setting, so this rule has to look for one.
  - resource: openstack:networking/secGroupRule:SecGroupRule
    property: remoteIpPrefix
    when: >-
      [olds, news].all(r,
        (!has(r.remoteGroupId) || r.remoteGroupId in [null, '']) &&
        (!has(r.remoteAddressGroupId) || r.remoteAddressGroupId in [null, ''])) &&
      has(olds.ethertype) &&
      [old, new].all(p, p in [null, ''] ||
        olds.ethertype == 'IPv4' && sameCIDR(p, '0.0.0.0/0') ||
        olds.ethertype == 'IPv6' && sameCIDR(p, '::/0'))
    then: same
    reason: a rule with no remote prefix or group already matches any address

  # Case. Neutron's DNS extension lowers names, Manila raises the protocol, and Swift finds a policy
  # by its name in capitals (get_by_name in storage_policy.py).
  - &anyCase
    resource: openstack:networking/floatingIp:FloatingIp
    property: dnsName
    when: type(old) == string && type(new) == string && old.lowerAscii() == new.lowerAscii()
    then: same
    reason: the API ignores case here
  - <<: *anyCase
    property: dnsDomain
  - <<: *anyCase
    resource: openstack:sharedfilesystem/share:Share
    property: shareProto
  - <<: *anyCase
    resource: openstack:objectstorage/container:Container
    property: storagePolicy

  # Barbican's normalize_content_type.
  - resource: openstack:keymanager/secretV1:SecretV1
    property: payloadContentType
    when: >-
      type(old) == string && type(new) == string &&
      [['text/plain', 'text/plain;charset=utf-8', 'text/plain; charset=utf-8'],
       ['application/octet-stream'], ['application/pkcs8']
      ].exists(names, old.lowerAscii() in names && new.lowerAscii() in names)
    then: same
    reason: Barbican stores both as the same content type

  # A key read from a file ends in a newline, and a pasted one does not. Nova gives both one
  # fingerprint.
  - resource: openstack:compute/keypair:Keypair
    property: publicKey
    when: type(old) == string && type(new) == string && old.trim() == new.trim()
    then: same
    reason: the keys differ only in the white space around them
