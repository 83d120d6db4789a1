# What Holdfast knows about terraform-provider-google 7. Its package is gcp in pulumi-gcp, and google or
# google-beta through the terraform-provider plugin; g* is all three. A line with two entries has
# pulumi-gcp's token first, and that plugin's second.
#
# Sources:
#   [import]  the Import section of each resource in the Python SDK of pulumi-gcp 10.2.0
#   [api]     the discovery documents in google-api-python-client 2.204.1

# [import]: an object's address is made of these and of names that a user chose, so another object may
# answer at the new place.
locators: [g*:**#project, g*:**#location, g*:**#region, g*:**#zone]
chosenIds: ["g*:**"]

# It has the project and the place, which the ID of a bucket or an SQL instance lacks.
uid: [g*:**#selfLink]

takesAlong:
  # [import]: the IDs of what is in one of these are paths below its own.
  - {resource: gcp:organizations:Project, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:Project", contains: "g*:**", where: {id: id}}
  - {resource: gcp:bigquery:Dataset, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:BigqueryDataset", contains: "g*:**", where: {id: id}}
  - {resource: gcp:bigtable:Instance, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:BigtableInstance", contains: "g*:**", where: {id: id}}
  - {resource: gcp:secretmanager:Secret, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:SecretManagerSecret", contains: "g*:**", where: {id: id}}
  - {resource: gcp:alloydb:Cluster, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:AlloydbCluster", contains: "g*:**", where: {id: id}}
  - {resource: gcp:container:Cluster, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:ContainerCluster", contains: "g*:**", where: {id: id}}
  - {resource: gcp:dns:ManagedZone, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:DnsManagedZone", contains: "g*:**", where: {id: id}}
  - {resource: gcp:managedkafka:Cluster, contains: "g*:**", where: {id: id}}
  - {resource: "google*:index:ManagedKafkaCluster", contains: "g*:**", where: {id: id}}
  # These name their parent in an input.
  - {resource: gcp:organizations:Project, contains: "g*:**", where: {projectId: project}}
  - {resource: "google*:index:Project", contains: "g*:**", where: {projectId: project}}
  - {resource: gcp:spanner:Instance, contains: gcp:spanner:Database, where: {name: instance}}
  - {resource: "google*:index:SpannerInstance", contains: "google*:index:SpannerDatabase", where: {name: instance}}
  - {resource: gcp:sql:DatabaseInstance, contains: "gcp:sql:*", where: {name: instance}}
  - {resource: "google*:index:SqlDatabaseInstance", contains: "google*:index:Sql*", where: {name: instance}}
  - {resource: gcp:storage:Bucket, contains: gcp:storage:BucketObject, where: {name: bucket}}
  - {resource: "google*:index:StorageBucket", contains: "google*:index:StorageBucketObject", where: {name: bucket}}
  # A server holds all that is managed through a provider which has its address, or is configured from it.
  - {resource: gcp:sql:DatabaseInstance, contains: pulumi:providers:postgresql, where: {publicIpAddress: host}}
  - {resource: "google*:index:SqlDatabaseInstance", contains: pulumi:providers:postgresql, where: {publicIpAddress: host}}
  - {resource: gcp:sql:DatabaseInstance, contains: pulumi:providers:postgresql, where: {privateIpAddress: host}}
  - {resource: "google*:index:SqlDatabaseInstance", contains: pulumi:providers:postgresql, where: {privateIpAddress: host}}
  - {resource: gcp:sql:DatabaseInstance, contains: pulumi:providers:postgresql, where: {connectionName: host}}
  - {resource: "google*:index:SqlDatabaseInstance", contains: pulumi:providers:postgresql, where: {connectionName: host}}
  - {resource: gcp:sql:DatabaseInstance, contains: "pulumi:providers:*sql*"}
  - {resource: "google*:index:SqlDatabaseInstance", contains: "pulumi:providers:*sql*"}
  - {resource: gcp:container:Cluster, contains: pulumi:providers:kubernetes}
  - {resource: "google*:index:ContainerCluster", contains: pulumi:providers:kubernetes}

# [import]: most IDs are the object's path, which gives their inputs without a list.
identityInId: true

# For the IDs that are not a path, and the inputs that may be set as a link or as a name. Not every input
# of these names addresses its object, but refusing is the safe mistake.
identity: [
  g*:**#name, g*:**#namePrefix, 'g*:**#["*Name"]', 'g*:**#["*Id"]', g*:**#billingAccount, g*:**#bucket,
  g*:**#cluster, g*:**#constraint, g*:**#database, g*:**#dataset, g*:**#email, g*:**#entity,
  g*:**#firewallPolicy, g*:**#folder, g*:**#host, g*:**#instance, g*:**#keyRing, g*:**#managedZone,
  g*:**#member, g*:**#object, g*:**#organization, g*:**#parent, g*:**#repository, g*:**#role,
  g*:**#router, g*:**#secret, g*:**#service, g*:**#table, g*:**#topic,
  # A binding is found by its role and its condition.
  g*:*:*Binding#condition, g*:*:*Member#condition,
]

# [api] says of each that it is immutable, or can only be set at creation.
immutable: [
  gcp:compute:Subnetwork#description, google*:index:ComputeSubnetwork#description,
  gcp:compute:Subnetwork#network, google*:index:ComputeSubnetwork#network,
  gcp:filestore:Instance#protocol, google*:index:FilestoreInstance#protocol,
  gcp:kms:CryptoKey#destroyScheduledDuration, google*:index:KmsCryptoKey#destroyScheduledDuration,
  gcp:kms:CryptoKey#importOnly, google*:index:KmsCryptoKey#importOnly,
  gcp:kms:CryptoKey#purpose, google*:index:KmsCryptoKey#purpose,
]

rules:
  # Compute reports a link in the version of its API that was asked (hashicorp/terraform-provider-google#2128).
  - &link
    resource: gcp:compute:*InstanceTemplate
    property: disks[*].source
    when: >-
      [old, new].all(link, type(link) == string && link.startsWith('https://www.googleapis.com/compute/')) &&
      old.replace('.com/compute/beta/', '.com/compute/v1/') == new.replace('.com/compute/beta/', '.com/compute/v1/')
    then: same
    reason: both link to the same disk
  - {<<: *link, resource: "google*:index:Compute*InstanceTemplate"}

# What an update deletes. A setting that only applies to what is written later, such as a dataset's default expiry or a
# backup plan's retention, is left out. Source: the inputs' descriptions in that SDK.
destructive:
  # Update restores whenever one of these is set or changed.
  - resource: [
      gcp:sql:DatabaseInstance#restoreBackupContext, google*:index:SqlDatabaseInstance#restoreBackupContext,
      gcp:sql:DatabaseInstance#pointInTimeRestoreContext, google*:index:SqlDatabaseInstance#pointInTimeRestoreContext,
      gcp:sql:DatabaseInstance#backupdrBackup, google*:index:SqlDatabaseInstance#backupdrBackup,
    ]
    when: "!(new in [null, ''])"
    reason: a backup is restored over its databases
  - resource: [
      gcp:vertex:AiRagEngineConfig#ragManagedDbConfig.unprovisioned,
      google*:index:VertexAiRagEngineConfig#ragManagedDbConfig.unprovisioned,
    ]
    when: old == null && new != null
    reason: all that the RAG engine holds is deleted
  - resource: [gcp:vertex:AiIndex#metadata.contentsDeltaUri, google*:index:VertexAiIndex#metadata.contentsDeltaUri]
    when: "!(new in [null, '']) && news.?metadata.?isCompleteOverwrite.orValue(false) == true"
    reason: the contents of the index are overwritten

  # What leaves a schema is dropped. A table with no schema in the program keeps its own, and a view holds nothing.
  - resource: [gcp:bigquery:Table#schema, google*:index:BigqueryTable#schema]
    when: >-
      !(old in [null, '']) && !(new in [null, '']) &&
      [?olds.?view, ?olds.?materializedView, ?olds.?externalDataConfiguration].all(source, source == null) &&
      cel.bind(names, [old, new].map(text, parse(text)).map(columns, columns == null ? [] : columns.map(c, c.name.lowerAscii())),
        names[0].exists(name, !(name in names[1])))
    reason: a column is dropped
  - resource: [gcp:bigtable:Table#columnFamilies, google*:index:BigtableTable#columnFamilies]
    when: old != null && old.exists(was, new == null || !new.exists(now, now.?family == was.?family))
    reason: a column family is deleted
  # Update runs the statements that were appended, in either dialect. In GoogleSQL, the word COLUMN may be left out.
  - resource: [gcp:spanner:Database#ddls, google*:index:SpannerDatabase#ddls]
    when: >-
      new != null && new.exists(ddl, ddl != null && (old == null ? 0 : size(old.filter(d, d == ddl))) < size(new.filter(d, d == ddl)) &&
        ddl.matches(r'(?is)(^|;|\*/|\n)\s*(DROP\s+(TABLE|CHANGE\s+STREAM)\s|ALTER\s+TABLE\s+(IF\s+EXISTS\s+)?(ONLY\s+)?\S+\s+' +
          r'(DROP\s+(COLUMN\s|\S+\s*;?\s*$)|(ADD|REPLACE)\s+ROW\s+DELETION\s+POLICY|(ADD|ALTER)\s+TTL\s))') &&
        !ddl.matches(r'(?i)\sDROP\s+TTL\s*;?\s*$'))
    reason: a new statement drops a table or a column, or makes rows expire

  # With no value or 0, these keep everything for ever.
  - resource: [
      gcp:bigquery:Table#timePartitioning.expirationMs, google*:index:BigqueryTable#timePartitioning.expirationMs,
      gcp:chronicle:DataTable#rowTimeToLive, google*:index:ChronicleDataTable#rowTimeToLive,
      gcp:pubsub:LiteTopic#retentionConfig.period, google*:index:PubsubLiteTopic#retentionConfig.period,
    ]
    when: &limited shorter(0, new) && (!shorter(0, old) || shorter(new, old))
    reason: older data is deleted
  - resource: [
      gcp:bigquery:Table#expirationTime, google*:index:BigqueryTable#expirationTime,
      gcp:secretmanager:Secret#ttl, google*:index:SecretManagerSecret#ttl,
      gcp:secretmanager:RegionalSecret#ttl, google*:index:SecretManagerRegionalSecret#ttl,
      gcp:dataproc:Cluster#clusterConfig.lifecycleConfig.idleDeleteTtl,
      google*:index:DataprocCluster#clusterConfig.lifecycleConfig.idleDeleteTtl,
    ]
    when: *limited
    reason: &expires it is deleted when that time is up
  - resource: [
      gcp:secretmanager:Secret#expireTime, google*:index:SecretManagerSecret#expireTime,
      gcp:secretmanager:RegionalSecret#expireTime, google*:index:SecretManagerRegionalSecret#expireTime,
      gcp:dataproc:Cluster#clusterConfig.lifecycleConfig.autoDeleteTime,
      google*:index:DataprocCluster#clusterConfig.lifecycleConfig.autoDeleteTime,
    ]
    when: "!(new in [null, '']) && (old in [null, ''] || new < old)"
    reason: *expires
  # A subscription with no policy lasts 31 idle days, and one with an empty policy for ever.
  - resource: [gcp:pubsub:Subscription#expirationPolicy, google*:index:PubsubSubscription#expirationPolicy]
    when: >-
      cel.bind(was, old == null ? '31d' : old.?ttl.orValue(''), cel.bind(now, new.?ttl.orValue(''),
      shorter(0, now) && (!shorter(0, was) || shorter(now, was))))
    reason: an idle subscription is deleted sooner, with its messages
  - resource: [gcp:firestore:Field#ttlConfig, google*:index:FirestoreField#ttlConfig]
    when: old == null && new != null
    reason: documents whose time has passed are deleted
  - resource: [
      gcp:identityplatform:Config#autodeleteAnonymousUsers,
      google*:index:IdentityPlatformConfig#autodeleteAnonymousUsers,
    ]
    when: new == true
    reason: older anonymous users are deleted

  # With no value, these stay as they are.
  - resource: [
      gcp:bigquery:Dataset#maxTimeTravelHours, google*:index:BigqueryDataset#maxTimeTravelHours,
      gcp:bigtable:Table#changeStreamRetention, google*:index:BigtableTable#changeStreamRetention,
      gcp:spanner:Database#versionRetentionPeriod, google*:index:SpannerDatabase#versionRetentionPeriod,
      gcp:pubsub:LiteTopic#retentionConfig.perPartitionBytes,
      google*:index:PubsubLiteTopic#retentionConfig.perPartitionBytes,
      "gcp:composer:Environment#config.dataRetentionConfig.airflowMetadataRetentionConfigs[*].retentionDays",
      "google*:index:ComposerEnvironment#config.dataRetentionConfig.airflowMetadataRetentionConfigs[*].retentionDays",
    ]
    when: shorter(new, old)
    reason: older history is deleted
  - resource: [
      gcp:sql:DatabaseInstance#settings.backupConfiguration.backupRetentionSettings.retainedBackups,
      google*:index:SqlDatabaseInstance#settings.backupConfiguration.backupRetentionSettings.retainedBackups,
      gcp:sql:DatabaseInstance#settings.backupConfiguration.transactionLogRetentionDays,
      google*:index:SqlDatabaseInstance#settings.backupConfiguration.transactionLogRetentionDays,
      gcp:alloydb:Cluster#automatedBackupPolicy.quantityBasedRetention.count,
      google*:index:AlloydbCluster#automatedBackupPolicy.quantityBasedRetention.count,
      gcp:alloydb:Cluster#continuousBackupConfig.recoveryWindowDays,
      google*:index:AlloydbCluster#continuousBackupConfig.recoveryWindowDays,
      gcp:netapp:Volume#snapshotPolicy.*.snapshotsToKeep, google*:index:NetappVolume#snapshotPolicy.*.snapshotsToKeep,
    ]
    when: shorter(new, old)
    reason: older backups are deleted

  # With no value, these go back to a default.
  - resource: [
      gcp:pubsub:Subscription#messageRetentionDuration, google*:index:PubsubSubscription#messageRetentionDuration,
    ]
    when: "shorter(new == null ? '7d' : new, old in [null, ''] ? '7d' : old)"
    reason: older messages are deleted
  - resource: [gcp:pubsub:Topic#messageRetentionDuration, google*:index:PubsubTopic#messageRetentionDuration]
    when: "shorter(new in [null, ''] ? 0 : new, old)"
    reason: older messages are deleted
  - resource: [gcp:pubsub:Subscription#retainAckedMessages, google*:index:PubsubSubscription#retainAckedMessages]
    when: old == true && new != true
    reason: acknowledged messages are deleted
  - resource: [
      gcp:logging:ProjectBucketConfig#retentionDays, google*:index:LoggingProjectBucketConfig#retentionDays,
      gcp:logging:FolderBucketConfig#retentionDays, google*:index:LoggingFolderBucketConfig#retentionDays,
      gcp:logging:OrganizationBucketConfig#retentionDays, google*:index:LoggingOrganizationBucketConfig#retentionDays,
      gcp:logging:BillingAccountBucketConfig#retentionDays,
      google*:index:LoggingBillingAccountBucketConfig#retentionDays,
    ]
    when: "shorter(shorter(0, new) ? new : 30, old)"
    reason: older logs are deleted
  - resource: [
      gcp:vertex:AiFeatureStore#onlineStorageTtlDays,
      gcp:vertex:AiFeatureStoreEntityType#offlineStorageTtlDays,
    ]
    when: "shorter(shorter(0, new) ? new : 4000, shorter(0, old) ? old : 4000)"
    reason: older feature values are deleted

  # Recovery that is turned off loses its logs. Cloud SQL keeps its settings if the whole block is left out.
  - resource: [
      gcp:sql:DatabaseInstance#settings.backupConfiguration.enabled,
      google*:index:SqlDatabaseInstance#settings.backupConfiguration.enabled,
      gcp:sql:DatabaseInstance#settings.backupConfiguration.binaryLogEnabled,
      google*:index:SqlDatabaseInstance#settings.backupConfiguration.binaryLogEnabled,
      gcp:sql:DatabaseInstance#settings.backupConfiguration.pointInTimeRecoveryEnabled,
      google*:index:SqlDatabaseInstance#settings.backupConfiguration.pointInTimeRecoveryEnabled,
    ]
    when: old == true && new != true && news.?settings.?backupConfiguration.orValue(null) != null
    reason: &recovery it can no longer be restored to an earlier time
  - resource: [
      gcp:alloydb:Cluster#continuousBackupConfig.enabled, google*:index:AlloydbCluster#continuousBackupConfig.enabled,
    ]
    when: old == true && new == false
    reason: *recovery
  - resource: [
      gcp:firestore:Database#pointInTimeRecoveryEnablement,
      google*:index:FirestoreDatabase#pointInTimeRecoveryEnablement,
    ]
    when: old == 'POINT_IN_TIME_RECOVERY_ENABLED'
    reason: *recovery

  # Kafka's topic settings. One that is not set is taken to have Kafka's own default, and -1 is no limit.
  - resource: [gcp:managedkafka:Topic#configs, google*:index:ManagedKafkaTopic#configs]
    when: >-
      cel.bind(topics, [old, new].map(config, parse(config)).map(config, {
        'ms': config[?'retention.ms'].orValue(604800000), 'bytes': config[?'retention.bytes'].orValue(-1),
        'policy': '%s'.format([config[?'cleanup.policy'].orValue('delete')])}),
      cel.bind(was, topics[0], cel.bind(now, topics[1],
        ['delete', 'compact'].exists(way, now.policy.contains(way) && !was.policy.contains(way)) ||
        now.policy.contains('delete') && ['ms', 'bytes'].exists(limit,
          shorter(-1, now[limit]) && (shorter(was[limit], 0) || shorter(now[limit], was[limit]))))))
    reason: older messages are deleted

  # A rule that deletes something is harmless if an old rule already deleted all of that, and no later.
  - resource: [gcp:storage:Bucket#lifecycleRules, google*:index:StorageBucket#lifecycleRules]
    when: >-
      cel.bind(sides, [old, new].map(rules, (rules == null ? [] : rules)
        .filter(r, r.?action.?type.orValue('') == 'Delete').map(r, r.?condition.orValue(null))),
      cel.bind(unset, [null, '', 0, [], 'ANY'], sides[1].exists(now, !sides[0].exists(was,
        was != null && was.all(key, was[key] in unset || key.startsWith('send') ||
          cel.bind(a, was[key], cel.bind(b, now[?key].orValue(dyn(null)), !(b in unset) && (
            key.startsWith('matchesPrefix') ? b.all(p, a.exists(q, p == q || p != null && q != null && p.startsWith(q))) :
            type(a) == list ? b.all(item, item in a) :
            key.endsWith('Before') ? b <= a :
            key == 'sizeBelowBytes' ? !shorter(a, b) : a == b || shorter(a, b)))))))))
    reason: more objects are deleted, or they are deleted sooner
  # A policy is read as alternatives, each of which deletes the cells that meet all of its rules.
  - resource: [gcp:bigtable:GCPolicy#gcRules, google*:index:BigtableGcPolicy#gcRules]
    when: >-
      cel.bind(sides, [old, new].map(text, parse(text)).map(policy,
        policy.?mode.orValue('') == 'intersection' ? [policy.?rules.orValue([])] : policy.?rules.orValue([]).map(r, [r])),
      sides[1].exists(now, !sides[0].exists(was, was.all(a, now.exists(b, a == b ||
        ['max_age', 'max_version'].exists(key, shorter(a[?key].orValue(dyn(null)), b[?key].orValue(dyn(null)))))))))
    reason: more cells are deleted, or they are deleted sooner
  - resource: [
      gcp:bigtable:GCPolicy#maxAge.days, google*:index:BigtableGcPolicy#maxAge.days,
      gcp:bigtable:GCPolicy#maxAge.duration, google*:index:BigtableGcPolicy#maxAge.duration,
      "gcp:bigtable:GCPolicy#maxVersions[*].number", "google*:index:BigtableGcPolicy#maxVersions[*].number",
    ]
    when: shorter(new, old)
    reason: older cells are deleted
  # A version goes if a DELETE policy selects it and no KEEP policy does. In a dry run, none goes. Each pair has policies
  # that must not select more than the other list's do.
  - resource: [
      gcp:artifactregistry:Repository#cleanupPolicies, google*:index:ArtifactRegistryRepository#cleanupPolicies,
      gcp:artifactregistry:Repository#cleanupPolicyDryRun, google*:index:ArtifactRegistryRepository#cleanupPolicyDryRun,
    ]
    when: >-
      cel.bind(sides, [olds.?cleanupPolicyDryRun.orValue(false) == true ? [] : olds.?cleanupPolicies.orValue([]),
        news.?cleanupPolicyDryRun.orValue(false) == true ? [] : news.?cleanupPolicies.orValue([])].map(all,
        ['DELETE', 'KEEP'].map(action, dyn(all) == null ? [] :
          all.filter(p, p.?action.orValue('') == action).map(p,
            [?p.?condition, ?p.?mostRecentVersions].filter(c, c != null)[?0].orValue({})))),
      cel.bind(unset, [null, '', [], 'ANY'], size(sides[1][0]) > 0 &&
        [[sides[1][0], sides[0][0]], [sides[0][1], sides[1][1]]].exists(pair, pair[0].exists(narrow, !pair[1].exists(wide,
          wide.all(key, wide[key] in unset || cel.bind(a, wide[key], cel.bind(b, narrow[?key].orValue(dyn(null)), !(b in unset) && (
            type(a) == list ? b.all(item, item in a) :
            key == 'olderThan' ? !shorter(b, a) :
            key in ['newerThan', 'keepCount'] ? !shorter(a, b) : a == b)))))))))
    reason: more versions are deleted, or they are deleted sooner

  # A type is written as storage.v1.bucket or gcp-types/storage-v1:buckets. Any other is a template, which may hold anything.
  - resource: [
      gcp:deploymentmanager:Deployment#target.config.content,
      google*:index:DeploymentManagerDeployment#target.config.content,
    ]
    when: >-
      news.?deletePolicy.orValue('') != 'ABANDON' && cel.bind(kept, parse(new).?resources.orValue([]).map(r, [r.name, r.type]),
      parse(old).?resources.orValue([]).exists(r, !([r.name, r.type] in kept) &&
        cel.bind(kind, (r.type + '/').replace('gcp-types/', '').replace('s/', '').replace('/', '').replace('-', '.').replace(':', '.').split('.'),
          size(kind) < 3 || holdsData('google-native:' + kind[0] + ':' + kind[size(kind) - 1]))))
    reason: a resource that holds data leaves the deployment
