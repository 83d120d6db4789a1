# What Holdfast knows about terraform-provider-azurerm 4. Its package is azure in pulumi-azure, and azurerm through
# the terraform-provider plugin; azure* is both. A line with two entries has pulumi-azure's token first, and that
# plugin's second.
#
# Source: the Python SDK of pulumi-azure 6.40.1, which has each resource's Import section, its outputs, and the inputs
# whose change "forces a new resource".
#
# There are no locators: an ID has the subscription, and means the same object everywhere.

# An ID is the object's path in ARM, or its URL. Many types share one function for Create and Update, which builds
# that path from the new inputs.
identityInId: true

# For the inputs that are not a whole segment of the ID. Not every input of these names addresses its object, but
# refusing is the safe mistake.
identity: [
  azure*:**#name, 'azure*:**#["*Id"]',
  # Every *Name but skuName, which is a size.
  'azure*:**#["[^s]*Name"]', 'azure*:**#["s[^k]*Name"]',
  azure*:**#alias, azure*:**#email, azure*:**#hostname, azure*:**#identifier, azure*:**#key, azure*:**#label,
  azure*:**#revision, azure*:**#scope, azure*:**#systemTopic, azure*:**#username,
  azure:storage:DataLakeGen2Path#path, azurerm:index:StorageDataLakeGen2Path#path,
  azure:marketplace:Agreement#offer, azurerm:index:MarketplaceAgreement#offer,
  azure:marketplace:Agreement#plan, azurerm:index:MarketplaceAgreement#plan,
  azure:marketplace:Agreement#publisher, azurerm:index:MarketplaceAgreement#publisher,
]

# Resource Manager deletes all that lies below a path: "Azure Resource Manager resource group and resource deletion" in
# Microsoft's documentation. Storage has older IDs that are URLs, and a server holds what is managed through it.
takesAlong:
  - {resource: "azure*:**", contains: "azure*:**", where: {id: id}}
  - {resource: "azure:storage:Account", contains: "azure:storage:*", where: {name: storageAccountName}}
  - {resource: "azurerm:index:StorageAccount", contains: "azurerm:index:Storage*", where: {name: storageAccountName}}
  - {resource: azure:storage:Account, contains: "azure:storage:*", where: {id: storageAccountId}}
  - {resource: azurerm:index:StorageAccount, contains: "azurerm:index:Storage*", where: {id: storageAccountId}}
  - {resource: "azure*:*:*FlexibleServer", contains: "pulumi:providers:*sql*", where: {fqdn: host}}
  - {resource: "azure*:*:*FlexibleServer", contains: "pulumi:providers:*sql*"}
  - {resource: "azure*:*:KubernetesCluster", contains: pulumi:providers:kubernetes}
  # The IDs of blobs, files, entities, secrets, keys and certificates are URLs, whatever their parent's is.
  - {resource: azure:storage:Container, contains: azure:storage:Blob, where: {url: id}}
  - {resource: azurerm:index:StorageContainer, contains: azurerm:index:StorageBlob} # It reports no URL.
  - {resource: azure:storage:Share, contains: "azure:storage:Share*", where: {url: id}}
  - {resource: azurerm:index:StorageShare, contains: "azurerm:index:StorageShare*", where: {url: id}}
  - {resource: azure:storage:Table, contains: azure:storage:TableEntity, where: {id: storageTableId}}
  - {resource: azurerm:index:StorageTable, contains: azurerm:index:StorageTableEntity, where: {id: storageTableId}}
  - {resource: azure:keyvault:KeyVault, contains: "azure:keyvault:*", where: {id: keyVaultId}}
  - {resource: azurerm:index:KeyVault, contains: "azurerm:index:KeyVault*", where: {id: keyVaultId}}

# ARM gives each of these a GUID of its own, where the ID is only a path.
uid: [
  azure:authorization:UserAssignedIdentity#principalId, azurerm:index:UserAssignedIdentity#principalId,
  azure:cdn:FrontdoorProfile#resourceGuid, azurerm:index:CdnFrontdoorProfile#resourceGuid,
  azure:compute:*VirtualMachineScaleSet#uniqueId, azurerm:index:*VirtualMachineScaleSet#uniqueId,
  azure:compute:LinuxVirtualMachine#virtualMachineId, azurerm:index:LinuxVirtualMachine#virtualMachineId,
  azure:compute:WindowsVirtualMachine#virtualMachineId, azurerm:index:WindowsVirtualMachine#virtualMachineId,
  azure:network:NatGateway#resourceGuid, azurerm:index:NatGateway#resourceGuid,
  azure:network:VirtualNetwork#guid, azurerm:index:VirtualNetwork#guid,
  azure:operationalinsights:AnalyticsWorkspace#workspaceId, azurerm:index:LogAnalyticsWorkspace#workspaceId,
]

# Of the inputs that force a new resource, those that say where an object is or what it was made from. A tier or a SKU
# is left out, since Azure comes to allow more of those changes, and the hatch checks the result.
immutable: [
  azure*:**#location,
  azure:compute:LinuxVirtualMachine#adminUsername, azurerm:index:LinuxVirtualMachine#adminUsername,
  azure:compute:LinuxVirtualMachine#customData, azurerm:index:LinuxVirtualMachine#customData,
  azure:compute:LinuxVirtualMachine#sourceImageReference, azurerm:index:LinuxVirtualMachine#sourceImageReference,
  azure:compute:WindowsVirtualMachine#adminUsername, azurerm:index:WindowsVirtualMachine#adminUsername,
  azure:compute:WindowsVirtualMachine#customData, azurerm:index:WindowsVirtualMachine#customData,
  azure:compute:WindowsVirtualMachine#sourceImageReference, azurerm:index:WindowsVirtualMachine#sourceImageReference,
  azure:compute:ManagedDisk#createOption, azurerm:index:ManagedDisk#createOption,
  azure:compute:ManagedDisk#sourceUri, azurerm:index:ManagedDisk#sourceUri,
  azure:cosmosdb:MongoCollection#shardKey, azurerm:index:CosmosdbMongoCollection#shardKey,
  azure:cosmosdb:SqlContainer#partitionKeyPaths, azurerm:index:CosmosdbSqlContainer#partitionKeyPaths,
  azure:mssql:Database#collation, azurerm:index:MssqlDatabase#collation,
  azure:mssql:Server#administratorLogin, azurerm:index:MssqlServer#administratorLogin,
]

# What an update deletes. A setting that only applies to what is written or deleted later, such as long-term retention or
# soft deletion, is left out.
destructive:
  # The provider calls these an update, and applies them by deleting the database and creating another.
  - resource: [
      azure:managedredis:ManagedRedis#defaultDatabase.clusteringPolicy,
      azurerm:index:ManagedRedis#defaultDatabase.clusteringPolicy,
      azure:managedredis:ManagedRedis#defaultDatabase.geoReplicationGroupName,
      azurerm:index:ManagedRedis#defaultDatabase.geoReplicationGroupName,
      azure:managedredis:ManagedRedis#defaultDatabase.modules, azurerm:index:ManagedRedis#defaultDatabase.modules,
    ]
    reason: the database is deleted and created again
  - resource: [azure:managedredis:ManagedRedis#defaultDatabase, azurerm:index:ManagedRedis#defaultDatabase]
    when: old != null && new == null
    reason: the database is deleted

  # With no value, 0 or -1, these keep everything for ever.
  - resource: [
      azure:cosmosdb:SqlContainer#defaultTtl, azurerm:index:CosmosdbSqlContainer#defaultTtl,
      azure:cosmosdb:GremlinGraph#defaultTtl, azurerm:index:CosmosdbGremlinGraph#defaultTtl,
      azure:cosmosdb:CassandraTable#defaultTtl, azurerm:index:CosmosdbCassandraTable#defaultTtl,
      azure:cosmosdb:MongoCollection#defaultTtlSeconds, azurerm:index:CosmosdbMongoCollection#defaultTtlSeconds,
      azure:kusto:Database#softDeletePeriod, azurerm:index:KustoDatabase#softDeletePeriod,
      azure:storage:Account#blobProperties.changeFeedRetentionInDays,
      azurerm:index:StorageAccount#blobProperties.changeFeedRetentionInDays,
    ]
    when: &limited shorter(0, new) && (!shorter(0, old) || shorter(new, old))
    reason: &records older records are deleted
  - resource: [
      azure:containerservice:Registry#retentionPolicyInDays, azurerm:index:ContainerRegistry#retentionPolicyInDays,
    ]
    when: *limited
    reason: older untagged images are deleted
  - resource: [
      azure:servicebus:Queue#defaultMessageTtl, azurerm:index:ServicebusQueue#defaultMessageTtl,
      azure:servicebus:Topic#defaultMessageTtl, azurerm:index:ServicebusTopic#defaultMessageTtl,
      azure:servicebus:Subscription#defaultMessageTtl, azurerm:index:ServicebusSubscription#defaultMessageTtl,
      azure:eventhub:Queue#defaultMessageTtl,
      azure:eventhub:Topic#defaultMessageTtl,
      azure:eventhub:Subscription#defaultMessageTtl,
    ]
    when: *limited
    reason: older messages expire
  - resource: [
      azure:servicebus:Queue#autoDeleteOnIdle, azurerm:index:ServicebusQueue#autoDeleteOnIdle,
      azure:servicebus:Topic#autoDeleteOnIdle, azurerm:index:ServicebusTopic#autoDeleteOnIdle,
      azure:servicebus:Subscription#autoDeleteOnIdle, azurerm:index:ServicebusSubscription#autoDeleteOnIdle,
      azure:eventhub:Queue#autoDeleteOnIdle,
      azure:eventhub:Topic#autoDeleteOnIdle,
      azure:eventhub:Subscription#autoDeleteOnIdle,
    ]
    when: *limited
    reason: it is deleted sooner when idle, with its messages
  # Here only -1 is for ever, and a first value deletes nothing.
  - resource: [
      azure:cosmosdb:SqlContainer#analyticalStorageTtl, azurerm:index:CosmosdbSqlContainer#analyticalStorageTtl,
      azure:cosmosdb:GremlinGraph#analyticalStorageTtl, azurerm:index:CosmosdbGremlinGraph#analyticalStorageTtl,
      azure:cosmosdb:MongoCollection#analyticalStorageTtl, azurerm:index:CosmosdbMongoCollection#analyticalStorageTtl,
      azure:eventhub:EventHub#retentionDescription.retentionTimeInHours,
      azurerm:index:Eventhub#retentionDescription.retentionTimeInHours,
    ]
    when: shorter(-1, new) && (old == -1 || shorter(new, old))
    reason: *records

  # With no value, these stay as they are.
  - resource: [
      azure:eventhub:EventHub#messageRetention, azurerm:index:Eventhub#messageRetention,
      azure:operationalinsights:AnalyticsWorkspace#retentionInDays, azurerm:index:LogAnalyticsWorkspace#retentionInDays,
    ]
    when: shorter(new, old)
    reason: *records
  - resource: [
      azure:cosmosdb:Account#backup.retentionInHours, azurerm:index:CosmosdbAccount#backup.retentionInHours,
      azure:mssql:Database#shortTermRetentionPolicy.retentionDays,
      azurerm:index:MssqlDatabase#shortTermRetentionPolicy.retentionDays,
      azure:postgresql:FlexibleServer#backupRetentionDays, azurerm:index:PostgresqlFlexibleServer#backupRetentionDays,
      azure:postgresql:Server#backupRetentionDays, azurerm:index:PostgresqlServer#backupRetentionDays,
      azure:oracle:AutonomousDatabase#backupRetentionPeriodInDays,
      azurerm:index:OracleAutonomousDatabase#backupRetentionPeriodInDays,
      azure:oracle:AutonomousDatabaseBackup#retentionPeriodInDays,
      azurerm:index:OracleAutonomousDatabaseBackup#retentionPeriodInDays,
      azure:backup:PolicyVM#instantRestoreRetentionDays, azurerm:index:BackupPolicyVm#instantRestoreRetentionDays,
      azure:netapp:BackupPolicy#dailyBackupsToKeep, azurerm:index:NetappBackupPolicy#dailyBackupsToKeep,
      azure:netapp:BackupPolicy#weeklyBackupsToKeep, azurerm:index:NetappBackupPolicy#weeklyBackupsToKeep,
      azure:netapp:BackupPolicy#monthlyBackupsToKeep, azurerm:index:NetappBackupPolicy#monthlyBackupsToKeep,
      azure:netapp:SnapshotPolicy#hourlySchedule.snapshotsToKeep,
      azurerm:index:NetappSnapshotPolicy#hourlySchedule.snapshotsToKeep,
      azure:netapp:SnapshotPolicy#dailySchedule.snapshotsToKeep,
      azurerm:index:NetappSnapshotPolicy#dailySchedule.snapshotsToKeep,
      azure:netapp:SnapshotPolicy#weeklySchedule.snapshotsToKeep,
      azurerm:index:NetappSnapshotPolicy#weeklySchedule.snapshotsToKeep,
      azure:netapp:SnapshotPolicy#monthlySchedule.snapshotsToKeep,
      azurerm:index:NetappSnapshotPolicy#monthlySchedule.snapshotsToKeep,
    ]
    when: shorter(new, old)
    reason: &backups older backups are deleted

  # With no value, these go back to a default.
  - resource: [azure:appinsights:Insights#retentionInDays, azurerm:index:ApplicationInsights#retentionInDays]
    when: "shorter(new == null ? 90 : new, old)"
    reason: *records
  - resource: [
      azure:eventgrid:NamespaceTopic#eventRetentionInDays, azurerm:index:EventgridNamespaceTopic#eventRetentionInDays,
    ]
    when: &week "shorter(new == null ? 7 : new, old)"
    reason: *records
  - resource: [
      azure:mysql:FlexibleServer#backupRetentionDays, azurerm:index:MysqlFlexibleServer#backupRetentionDays,
      azure:mssql:ManagedDatabase#shortTermRetentionDays, azurerm:index:MssqlManagedDatabase#shortTermRetentionDays,
    ]
    when: *week
    reason: *backups
  - resource: [azure:iot:IoTHub#eventHubRetentionInDays, azurerm:index:Iothub#eventHubRetentionInDays]
    when: "shorter(new == null ? 1 : new, old)"
    reason: *records
  # Azure Backup applies a policy to the recovery points that are there.
  - resource: [
      azure:backup:PolicyVM#retentionDaily.count, azurerm:index:BackupPolicyVm#retentionDaily.count,
      azure:backup:PolicyVM#retentionWeekly.count, azurerm:index:BackupPolicyVm#retentionWeekly.count,
      azure:backup:PolicyVM#retentionMonthly.count, azurerm:index:BackupPolicyVm#retentionMonthly.count,
      azure:backup:PolicyVM#retentionYearly.count, azurerm:index:BackupPolicyVm#retentionYearly.count,
      azure:backup:PolicyFileShare#retentionDaily.count, azurerm:index:BackupPolicyFileShare#retentionDaily.count,
      azure:backup:PolicyFileShare#retentionWeekly.count, azurerm:index:BackupPolicyFileShare#retentionWeekly.count,
      azure:backup:PolicyFileShare#retentionMonthly.count, azurerm:index:BackupPolicyFileShare#retentionMonthly.count,
      azure:backup:PolicyFileShare#retentionYearly.count, azurerm:index:BackupPolicyFileShare#retentionYearly.count,
      "azure:backup:PolicyVMWorkload#protectionPolicies[*].*.count",
      "azurerm:index:BackupPolicyVmWorkload#protectionPolicies[*].*.count",
    ]
    when: "shorter(new == null ? 0 : new, old)"
    reason: *backups
  # A table keeps its logs for the longer of its two periods. With neither it has the workspace's, which may be 30 days.
  - resource: [
      azure:loganalytics:WorkspaceTable#retentionInDays, azurerm:index:LogAnalyticsWorkspaceTable#retentionInDays,
      azure:loganalytics:WorkspaceTable#totalRetentionInDays,
      azurerm:index:LogAnalyticsWorkspaceTable#totalRetentionInDays,
      azure:loganalytics:WorkspaceTableCustomLog#retentionInDays,
      azurerm:index:LogAnalyticsWorkspaceTableCustomLog#retentionInDays,
      azure:loganalytics:WorkspaceTableCustomLog#totalRetentionInDays,
      azurerm:index:LogAnalyticsWorkspaceTableCustomLog#totalRetentionInDays,
    ]
    when: >-
      cel.bind(days, [[?olds.?totalRetentionInDays, ?olds.?retentionInDays], [?news.?totalRetentionInDays, ?news.?retentionInDays]]
        .map(periods, periods.filter(n, shorter(0, n))[?0].orValue(30)), shorter(days[1], days[0]))
    reason: *records
  - resource: [
      azure:operationalinsights:AnalyticsWorkspace#immediateDataPurgeOn30DaysEnabled,
      azurerm:index:LogAnalyticsWorkspace#immediateDataPurgeOn30DaysEnabled,
    ]
    when: new == true
    reason: *records

  - resource: [
      azure:cosmosdb:CassandraTable#schema.columns, azurerm:index:CosmosdbCassandraTable#schema.columns,
      azure:loganalytics:WorkspaceTableCustomLog#columns, azurerm:index:LogAnalyticsWorkspaceTableCustomLog#columns,
    ]
    when: >-
      old != null && new != null && old.exists(was, !new.exists(now, now.?name == was.?name))
    reason: a column is dropped

  # A rule that deletes something is harmless if an old rule already deleted all of that, and no later. -1 deletes nothing.
  - resource: [azure:storage:ManagementPolicy#rules, azurerm:index:StorageManagementPolicy#rules]
    when: >-
      cel.bind(sides, [old, new].map(rules, (rules == null ? [] : rules).filter(r, r.?enabled.orValue(true) != false)),
      sides[1].exists(now, ['baseBlob', 'snapshot', 'version'].exists(part,
        dyn([?now.?actions[?part]]).exists(action, action != null && action.exists(key,
          key.startsWith('deleteAfter') && shorter(-1, action[key]) && !sides[0].exists(was,
            cel.bind(days, was.?actions[?part][?key].orValue(-1), shorter(-1, days) && !shorter(action[key], days)) &&
            ['blobTypes', 'prefixMatches', 'matchBlobIndexTags'].all(filter,
              cel.bind(a, was.?filters[?filter].orValue(dyn(null)), cel.bind(b, now.?filters[?filter].orValue(dyn(null)),
                a in [null, []] || !(b in [null, []]) && (filter == 'matchBlobIndexTags' ?
                  a.all(t, b.exists(u, t.?name == u.?name && t.?value == u.?value)) :
                  b.all(p, a.exists(q, p == q || p != null && q != null && p.startsWith(q)))))))))))))
    reason: more blobs are deleted, or they are deleted sooner

  # In Complete mode, Resource Manager deletes all in the group that the template does not have. A template spec cannot be
  # read. A resource's type is looked up among azure-native's, which are named after Resource Manager's.
  - resource: [
      azure:core:ResourceGroupTemplateDeployment#deploymentMode,
      azurerm:index:ResourceGroupTemplateDeployment#deploymentMode,
    ]
    when: new == 'Complete'
    reason: all in the resource group that the template lacks is deleted
  - resource: [
      azure:core:ResourceGroupTemplateDeployment#templateContent,
      azurerm:index:ResourceGroupTemplateDeployment#templateContent,
      azure:core:ResourceGroupTemplateDeployment#templateSpecVersionId,
      azurerm:index:ResourceGroupTemplateDeployment#templateSpecVersionId,
      azure:core:ResourceGroupTemplateDeployment#parametersContent,
      azurerm:index:ResourceGroupTemplateDeployment#parametersContent,
    ]
    when: >-
      news.?deploymentMode.orValue('') == 'Complete' &&
      cel.bind(was, parse(olds.?templateContent.orValue(null)), cel.bind(body, parse(news.?templateContent.orValue(null)),
      cel.bind(now, body != null || news.?templateSpecVersionId != olds.?templateSpecVersionId ? body : was,
      cel.bind(lists, [was, now].map(t, t.?resources.orValue([])).map(all, type(all) == map ? all.map(key, all[key]) : all),
      cel.bind(given, [parse(olds.?parametersContent.orValue(null)), parse(news.?parametersContent.orValue(null))],
      cel.bind(changed, was.?parameters.orValue({}).filter(p,
          given[0][?p].?value.or(was.parameters[p].?defaultValue) != given[1][?p].?value.or(now.?parameters[?p].?defaultValue)),
      lists[0].exists(a,
        cel.bind(path, a.type.lowerAscii().replace('flexible', '').split('/'), cel.bind(last, path[size(path) - 1],
          [last, (last + '/').replace('ies/', 'y').replace('s/', ''), 'blob' + (last + '/').replace('s/', '')].exists(name,
            holdsData('azure-native:' + path[0].replace('microsoft.', '') + ':' + name)))) &&
        (!lists[1].exists(b, b.type == a.type && b.name == a.name && b.?condition.orValue(true) in [true, a.?condition.orValue(true)]) ||
          cel.bind(text, '%s'.format([[a.name, a.?condition.orValue('')]]),
          cel.bind(used, was.?variables.orValue({}).filter(v, text.contains("variables('" + v + "')")),
            used.exists(v, was.variables[?v] != now.?variables[?v]) ||
            changed.exists(p, (text + '%s'.format([used.map(v, was.variables[v])])).contains("parameters('" + p + "')"))))))))))))
    reason: a resource that holds data may leave the template
