# What Holdfast knows about pulumi-azure-native.
#
# Update builds the ARM ID from the new inputs and sends a PUT or PATCH there. With a new value for
# a path parameter, it would create or overwrite another resource while the state keeps the old ID.
#
# Sources, in pulumi/pulumi-azure-native under provider/pkg:
#   provider/crud/crud.go (3e29ddc1)    PrepareAzureRESTIdAndQuery
#   provider/diff.go (1b99ef0b)         every path parameter asks for a replacement
#   resources/customresources/custom_keyvault_accesspolicy.go (3d3791a5)
# The names are from the Python SDK 3.29.0. A type's get or list function takes its path
# parameters, which gives them for 2,269 of its 2,288 types. For the other 19 they were picked from
# the type's inputs.

# The net under the list, for types and versions that it does not cover: an input whose old value
# is part of the resource's ID.
identityInId: true

# An ID is the object's path, from its subscription down, and Resource Manager deletes all that is below one:
# "Azure Resource Manager resource group and resource deletion" in Microsoft's documentation.
takesAlong:
  - {resource: "azure-native*:**", contains: "azure*:**", where: {id: id}}
  - {resource: "azure-native*:containerservice*:ManagedCluster", contains: pulumi:providers:kubernetes}
  - {resource: "azure-native*:*sql*:Server", contains: "pulumi:providers:*sql*"}

# The * after the package name takes in packages made by `pulumi package add` for one API version,
# such as azure-native_storage_v20240101.
identity:
  # The regular names. Not every such input is a path parameter, but refusing is the safe mistake.
  - 'azure-native*:**#["*Name"]'
  - 'azure-native*:**#["*Id"]'
  - 'azure-native*:**#name'
  - 'azure-native*:**#id'
  # Irregular names.
  - 'azure-native*:**#alias'
  - 'azure-native*:**#ascLocation'
  - 'azure-native*:**#assignmentKey'
  - 'azure-native*:**#authsid'
  - 'azure-native*:**#clusterRp'
  - 'azure-native*:**#connectedClusterResourceUri'
  - 'azure-native*:**#dataSourceType'
  - 'azure-native*:**#default'
  - 'azure-native*:**#email'
  - 'azure-native*:**#endpointType'
  - 'azure-native*:**#executionFilter'
  - 'azure-native*:**#instancename'
  - 'azure-native*:**#managementGroupsNamespace'
  - 'azure-native*:**#nestedResourceTypeFirst'
  - 'azure-native*:**#nestedResourceTypeSecond'
  - 'azure-native*:**#nestedResourceTypeThird'
  - 'azure-native*:**#opid'
  - 'azure-native*:**#outboundRuleFqdn'
  - 'azure-native*:**#packageType'
  - 'azure-native*:**#parentProviderNamespace'
  - 'azure-native*:**#parentResource'
  - 'azure-native*:**#parentResourcePath'
  - 'azure-native*:**#parentResourceType'
  - 'azure-native*:**#parentType'
  - 'azure-native*:**#policyDefinitionVersion'
  - 'azure-native*:**#previewSubscription'
  - 'azure-native*:**#providerNamespace'
  - 'azure-native*:**#publicCloudConnector'
  - 'azure-native*:**#recordType'
  - 'azure-native*:**#resourceGroup'
  - 'azure-native*:**#resourceNamespace'
  - 'azure-native*:**#resourceParentType'
  - 'azure-native*:**#resourceProviderNamespace'
  - 'azure-native*:**#resourceScope'
  - 'azure-native*:**#resourceType'
  - 'azure-native*:**#resourceUri'
  - 'azure-native*:**#scope'
  - 'azure-native*:**#scopePath'
  - 'azure-native*:**#senderUsername'
  - 'azure-native*:**#sensitivityLabelSource'
  - 'azure-native*:**#serialPort'
  - 'azure-native*:**#serverVulnerabilityAssessment'
  - 'azure-native*:**#settingKind'
  - 'azure-native*:**#sid'
  - 'azure-native*:**#slot'
  - 'azure-native*:**#smtpUsername'
  - 'azure-native*:**#solutionConfiguration'
  - 'azure-native*:**#storageType'
  - 'azure-native*:**#studentAlias'
  - 'azure-native*:**#templateSpecVersion'
  - 'azure-native*:**#username'
  - 'azure-native*:**#watchlistAlias'
  # Names that are ordinary properties of most other types.
  - 'azure-native*:cdn:EdgeActionVersion#version'
  - 'azure-native*:cloudngfw:LocalRule#priority'
  - 'azure-native*:cloudngfw:PostRule#priority'
  - 'azure-native*:cloudngfw:PreRule#priority'
  - 'azure-native*:computebulkactions:BulkAction#location'
  - 'azure-native*:computelimit:GuestSubscription#location'
  - 'azure-native*:computelimit:SharedLimit#location'
  - 'azure-native*:costmanagement:TagInheritanceSetting#type'
  - 'azure-native*:keyvault:AccessPolicy#policy.objectId'
  - 'azure-native*:machinelearningservices:CodeVersion#version'
  - 'azure-native*:machinelearningservices:ComponentVersion#version'
  - 'azure-native*:machinelearningservices:DataVersion#version'
  - 'azure-native*:machinelearningservices:EnvironmentSpecificationVersion#version'
  - 'azure-native*:machinelearningservices:EnvironmentVersion#version'
  - 'azure-native*:machinelearningservices:FeaturesetVersion#version'
  - 'azure-native*:machinelearningservices:FeaturestoreEntityVersion#version'
  - 'azure-native*:machinelearningservices:ModelVersion#version'
  - 'azure-native*:machinelearningservices:RegistryCodeVersion#version'
  - 'azure-native*:machinelearningservices:RegistryComponentVersion#version'
  - 'azure-native*:machinelearningservices:RegistryDataVersion#version'
  - 'azure-native*:machinelearningservices:RegistryEnvironmentVersion#version'
  - 'azure-native*:machinelearningservices:RegistryModelVersion#version'
  - 'azure-native*:portal:ConsoleWithLocation#location'
  - 'azure-native*:portal:UserSettingsWithLocation#location'
  - 'azure-native*:providerhub:Skus#sku'
  - 'azure-native*:providerhub:SkusNestedResourceTypeFirst#sku'
  - 'azure-native*:providerhub:SkusNestedResourceTypeSecond#sku'
  - 'azure-native*:providerhub:SkusNestedResourceTypeThird#sku'
  - 'azure-native*:servicefabric:ManagedClusterApplicationTypeVersion#version'
  - 'azure-native*:servicelinker:Connector#location'
  - 'azure-native*:servicelinker:ConnectorDryrun#location'

# ARM gives each of these a GUID of its own, where the ID is only a path. Source: the outputs in that SDK.
uid:
  - 'azure-native*:network:*#resourceGuid'
  - 'azure-native*:compute:Disk#uniqueId'
  - 'azure-native*:compute:VirtualMachine#vmId'

# What an update deletes. A setting that only applies to what is written or deleted later, such as long-term retention or
# soft deletion, is left out. Source: the inputs' descriptions in that SDK.
destructive:
  # With no value, 0 or -1, these keep everything for ever.
  - resource: [
      azure-native*:cosmosdb:*#resource.defaultTtl, azure-native*:kusto:ReadWriteDatabase#softDeletePeriod,
      azure-native*:synapse:ReadWriteDatabase#softDeletePeriod,
      azure-native*:storage:BlobServiceProperties#changeFeed.retentionInDays,
    ]
    when: &limited shorter(0, new) && (!shorter(0, old) || shorter(new, old))
    reason: &records older records are deleted
  - resource: azure-native*:servicebus:*#defaultMessageTimeToLive
    when: *limited
    reason: older messages expire
  - resource: azure-native*:servicebus:*#autoDeleteOnIdle
    when: *limited
    reason: it is deleted sooner when idle, with its messages
  - resource: azure-native*:cosmosdb:*MongoDBCollection#resource.indexes
    when: >-
      new != null && new.exists(now, cel.bind(ttl, now.?options.?expireAfterSeconds.orValue(0), shorter(0, ttl) &&
        (old == null || !old.exists(was, was.?key == now.?key &&
          cel.bind(before, was.?options.?expireAfterSeconds.orValue(0), shorter(0, before) && !shorter(ttl, before))))))
    reason: *records
  - resource: azure-native*:devtestlab:VirtualMachine#expirationDate
    when: "!(new in [null, '']) && (old in [null, ''] || new < old)"
    reason: it is deleted when that time is up
  # Here only -1 is for ever, and a first value deletes nothing.
  - resource: [
      azure-native*:cosmosdb:*#resource.analyticalStorageTtl,
      azure-native*:eventhub:EventHub#retentionDescription.retentionTimeInHours,
    ]
    when: shorter(-1, new) && (old == -1 || shorter(new, old))
    reason: *records

  # No default is known to be shorter than a value that these had.
  - resource: [
      azure-native*:applicationinsights:Component#retentionInDays,
      azure-native*:operationalinsights:Workspace#retentionInDays,
      azure-native*:eventhub:EventHub#messageRetentionInDays,
      azure-native*:eventgrid:NamespaceTopic#eventRetentionInDays,
      azure-native*:iothub:IotHubResource#properties.eventHubEndpoints.*.retentionTimeInDays,
      azure-native*:timeseriesinsights:Gen1Environment#dataRetentionTime,
      "azure-native*:durabletask:RetentionPolicy#properties.retentionPolicies[*].retentionPeriodInDays",
    ]
    when: shorter(new, old)
    reason: *records
  - resource: [
      azure-native*:cosmosdb:DatabaseAccount#backupPolicy.periodicModeProperties.backupRetentionIntervalInHours,
      azure-native*:dbfor*:Server#backup.backupRetentionDays,
      azure-native*:dbfor*:*Server#properties.storageProfile.backupRetentionDays,
      azure-native*:sql:BackupShortTermRetentionPolicy#retentionDays,
      azure-native*:netapp:BackupPolicy#dailyBackupsToKeep, azure-native*:netapp:BackupPolicy#weeklyBackupsToKeep,
      azure-native*:netapp:BackupPolicy#monthlyBackupsToKeep,
      azure-native*:netapp:SnapshotPolicy#hourlySchedule.snapshotsToKeep,
      azure-native*:netapp:SnapshotPolicy#dailySchedule.snapshotsToKeep,
      azure-native*:netapp:SnapshotPolicy#weeklySchedule.snapshotsToKeep,
      azure-native*:netapp:SnapshotPolicy#monthlySchedule.snapshotsToKeep,
    ]
    when: shorter(new, old)
    reason: &backups older backups are deleted
  # Azure Backup applies a policy to the recovery points that are there.
  - resource: azure-native*:recoveryservices:ProtectionPolicy#properties.retentionPolicy.*.retentionDuration.count
    when: "shorter(new == null ? 0 : new, old)"
    reason: *backups
  # A table keeps its logs for the longer of its two periods. With neither it has the workspace's, which may be 30 days.
  - resource: [
      azure-native*:operationalinsights:Table#retentionInDays,
      azure-native*:operationalinsights:Table#totalRetentionInDays,
    ]
    when: >-
      cel.bind(days, [[?olds.?totalRetentionInDays, ?olds.?retentionInDays], [?news.?totalRetentionInDays, ?news.?retentionInDays]]
        .map(periods, periods.filter(n, shorter(0, n))[?0].orValue(30)), shorter(days[1], days[0]))
    reason: *records
  - resource: [
      azure-native*:applicationinsights:Component#immediatePurgeDataOn30Days,
      azure-native*:operationalinsights:Workspace#features.immediatePurgeDataOn30Days,
    ]
    when: new == true
    reason: *records
  - resource: azure-native*:containerregistry:Registry#policies.retentionPolicy
    when: >-
      new.?status.orValue('') == 'enabled' &&
      (old.?status.orValue('') != 'enabled' || shorter(new.?days.orValue(7), old.?days.orValue(7)))
    reason: older untagged images are deleted

  - resource: [
      azure-native*:cosmosdb:*CassandraTable#resource.schema.columns,
      azure-native*:operationalinsights:Table#schema.columns,
    ]
    when: >-
      old != null && new != null && old.exists(was, !new.exists(now, now.?name == was.?name))
    reason: a column is dropped

  # A rule that deletes something is harmless if an old rule already deleted all of that, and no later.
  - resource: azure-native*:storage:ManagementPolicy#policy.rules
    when: >-
      cel.bind(sides, [old, new].map(rules, (rules == null ? [] : rules)
        .filter(r, r.?enabled.orValue(true) != false).map(r, r.?definition.orValue(null))),
      sides[1].exists(now, ['baseBlob', 'snapshot', 'version'].exists(part,
        dyn([?now.?actions[?part].?delete]).exists(action, action != null && action.exists(key,
          shorter(-1, action[key]) && !sides[0].exists(was,
            cel.bind(days, was.?actions[?part].?delete[?key].orValue(-1), shorter(-1, days) && !shorter(action[key], days)) &&
            ['blobTypes', 'prefixMatch', 'blobIndexMatch'].all(filter,
              cel.bind(a, was.?filters[?filter].orValue(dyn(null)), cel.bind(b, now.?filters[?filter].orValue(dyn(null)),
                a in [null, []] || !(b in [null, []]) && (filter == 'blobIndexMatch' ? a.all(tag, tag in b) :
                  b.all(p, a.exists(q, p == q || p != null && q != null && p.startsWith(q)))))))))))))
    reason: more blobs are deleted, or they are deleted sooner

  # In Complete mode, Resource Manager deletes all in the group that the template does not have. The state has no old
  # template, only the IDs that it made. So an ID counts if no entry of its type has its name or a computed one.
  - resource: azure-native*:resources:Deployment#properties
    when: >-
      new.?mode.orValue('') == 'Complete' && (old.?mode.orValue('') != 'Complete' ||
      cel.bind(entries, [?new.?template.?resources].filter(all, all != null)
        .map(all, type(all) == map ? all.map(key, all[key]) : all)[?0].orValue([]),
      cel.bind(made, [?old.?outputResources].filter(all, all != null)[?0].orValue([])
        .map(r, '%s'.format([r.?id.orValue('')]).lowerAscii().split('/providers/')[?1].orValue('').split('/')).filter(id, size(id) == 3),
      made.exists(id, cel.bind(kind, id[0] + '/' + id[1],
        cel.bind(path, kind.replace('flexible', '').split('/'), cel.bind(last, path[size(path) - 1],
          [last, (last + '/').replace('ies/', 'y').replace('s/', ''), 'blob' + (last + '/').replace('s/', '')].exists(name,
            holdsData('azure-native:' + path[0].replace('microsoft.', '') + ':' + name)))) &&
        cel.bind(same, entries.filter(e, '%s'.format([e.?type.orValue('')]).lowerAscii() == kind && e.?condition.orValue(true) != false),
          !same.exists(e, '%s'.format([e.?name.orValue('')]).lowerAscii() == id[2] || e.?copy.hasValue()) &&
          size(same.filter(e, '%s'.format([e.?name.orValue('')]).startsWith('['))) <
          size(made.filter(other, other[0] + '/' + other[1] == kind &&
            !same.exists(e, '%s'.format([e.?name.orValue('')]).lowerAscii() == other[2])))))))))
    reason: a resource that holds data may be deleted, since the template lacks it
