# Each pair is the stored value and the program's, at the property of each site. A site with no property takes all of them.

- at:
    - aws:cloudwatch/logGroup:LogGroup#retentionInDays
    - aws:index/cloudwatchLogGroup:CloudwatchLogGroup#retentionInDays
    - aws-native:logs:LogGroup#retentionInDays
    - aws:redshift/clusterSnapshot:ClusterSnapshot#manualSnapshotRetentionPeriod
    - gcp:bigquery/table:Table#timePartitioning.expirationMs
    - azure:cosmosdb/sqlContainer:SqlContainer#defaultTtl
    - azure-native:cosmosdb:SqlResourceSqlContainer#resource.defaultTtl
    - kubernetes:jetstream.nats.io/v1beta2:Stream#spec.maxMsgs
  wipes: [[90, 1], [0, 30], [-1, 30], [null, 30], ["90", "30"]]
  quiet: [[90, 365], [90, 0], [90, -1], [90, null], [0, null], [null, 0], ["30", 30]]
- at: ["azurerm:index/servicebusQueue:ServicebusQueue#defaultMessageTtl", "azure-native:servicebus:Topic#autoDeleteOnIdle"]
  wipes: [[P14D, PT1H], [P10675199DT2H48M5.4775807S, P1Y], [P1M, PT1M]]
  quiet: [[PT1H, P14D], [P1D, PT24H], [P14D, null]]
- at: ["azure:eventhub/eventHub:EventHub#retentionDescription.retentionTimeInHours", "azure-native:cosmosdb:SqlResourceSqlContainer#resource.analyticalStorageTtl"]
  wipes: [[48, 24], [-1, 24], [-1, 0]]
  quiet: [[24, 48], [24, -1], [null, 24], [24, null]]
- at:
    - aws:rds/instance:Instance#backupRetentionPeriod
    - aws:index/dbInstance:DbInstance#backupRetentionPeriod
    - aws-native:timestream:Table#retentionProperties.magneticStoreRetentionPeriodInDays
    - google-beta:index/sqlDatabaseInstance:SqlDatabaseInstance#settings.backupConfiguration.backupRetentionSettings.retainedBackups
    - google-native:logging/v2:Bucket#retentionDays
    - azure-native:dbforpostgresql:Server#backup.backupRetentionDays
  wipes: [[14, 7], [14, 0], ["14", "7"]]
  quiet: [[7, 14], [0, 7], [null, 7], [7, null]]

# Removing the input brings back a default.
- at: ["aws:sqs/queue:Queue#messageRetentionSeconds", "aws:index/sqsQueue:SqsQueue#messageRetentionSeconds", "aws-native:sqs:Queue#messageRetentionPeriod"]
  wipes: [[1209600, 60], [1209600, null], [null, 60]]
  quiet: [[60, 1209600], [60, null], [345600, null], [null, 345600]]
- at: ["aws:index/kinesisStream:KinesisStream#retentionPeriod", "aws-native:kinesis:Stream#retentionPeriodHours"]
  wipes: [[168, 48], [168, null]]
  quiet: [[24, 48], [24, null], [null, 24]]
- at: ["aws:cloudtrail/eventDataStore:EventDataStore#retentionPeriod"]
  wipes: [[2555, 7], [3653, null]]
  quiet: [[7, 90], [90, null], [null, 2555]]
- at: ["aws:elasticache/replicationGroup:ReplicationGroup#snapshotRetentionLimit", "azure:backup/policyVM:PolicyVM#retentionWeekly.count"]
  wipes: [[5, 1], [5, 0], [1, null]]
  quiet: [[1, 5], [0, null], [null, 1]]
- at: ["aws:docdb/cluster:Cluster#backupRetentionPeriod", "aws-native:rds:DbCluster#backupRetentionPeriod"]
  wipes: [[7, 1], [7, null]]
  quiet: [[1, 7], [1, null], [null, 7]]
- at: ["aws:fsx/windowsFileSystem:WindowsFileSystem#automaticBackupRetentionDays", "azure:mysql/flexibleServer:FlexibleServer#backupRetentionDays"]
  wipes: [[7, 1], [30, null]]
  quiet: [[7, 30], [7, null], [null, 7]]
- at: ["azure:appinsights/insights:Insights#retentionInDays"]
  wipes: [[90, 30], [730, null]]
  quiet: [[30, 90], [30, null], [null, 90]]
- at: ["gcp:pubsub/subscription:Subscription#messageRetentionDuration", "google:index/pubsubSubscription:PubsubSubscription#messageRetentionDuration"]
  wipes: [[604800s, 600s], [2678400s, null], [null, 600s], ["", 600.5s]]
  quiet: [[600s, 86400s], [600s, null], [604800s, null], [null, 2678400s]]
- at: ["google:index/pubsubTopic:PubsubTopic#messageRetentionDuration", "google-native:pubsub/v1:Topic#messageRetentionDuration"]
  wipes: [[86400s, 600s], [600s, null], [600s, ""]]
  quiet: [[600s, 86400s], [null, 600s], ["", 600s], ["", null]]
- at: ["gcp:pubsub/subscription:Subscription#expirationPolicy"]
  wipes: [[{ttl: 2678400s}, {ttl: 86400s}], [{ttl: ""}, {ttl: 2678400s}], [null, {ttl: 86400s}]]
  quiet: [[{ttl: 86400s}, {ttl: 2678400s}], [{ttl: 86400s}, {ttl: ""}], [{ttl: 86400s}, null], [null, {ttl: 2678400s}]]
- at: ["gcp:logging/projectBucketConfig:ProjectBucketConfig#retentionDays"]
  wipes: [[30, 1], [365, null], [365, 0]]
  quiet: [[30, 365], [1, null], [30, 0], [null, 30]]
- at: ["gcp:vertex/aiFeatureStore:AiFeatureStore#onlineStorageTtlDays"]
  wipes: [[30, 1], [null, 30], [0, 30]]
  quiet: [[1, 30], [30, null], [30, 0]]
- at: ["aws:sns/topic:Topic#archivePolicy", "aws-native:sns:Topic#archivePolicy"]
  wipes: [['{"MessageRetentionPeriod": 30}', '{"MessageRetentionPeriod": "7"}'], ['{"MessageRetentionPeriod": 30}', '{}'], [{MessageRetentionPeriod: 30}, null]]
  quiet: [['{"MessageRetentionPeriod": 7}', '{"MessageRetentionPeriod": 30}'], ["", '{"MessageRetentionPeriod": 7}'], ["", null]]
- at: ["aws-native:ses:MailManagerArchive#retention.retentionPeriod"]
  wipes: [[PERMANENT, TEN_YEARS], [ONE_YEAR, SIX_MONTHS]]
  quiet: [[SIX_MONTHS, ONE_YEAR], [null, ONE_YEAR], [ONE_YEAR, null]]
- at: ["gcp:secretmanager/secret:Secret#expireTime"]
  wipes: [["", "2031-01-01T00:00:00Z"], [null, "2031-01-01T00:00:00Z"], ["2032-01-01T00:00:00Z", "2031-01-01T00:00:00Z"]]
  quiet: [["2031-01-01T00:00:00Z", "2032-01-01T00:00:00Z"], ["2031-01-01T00:00:00Z", null]]
- at: ["azure:loganalytics/workspaceTable:WorkspaceTable", "azure-native:operationalinsights:Table"]
  wipes:
    - [{retentionInDays: 90, totalRetentionInDays: 90}, {retentionInDays: 30}]
    - [{retentionInDays: 30, totalRetentionInDays: 730}, {retentionInDays: 30, totalRetentionInDays: -1}]
  quiet:
    - [{retentionInDays: 90, totalRetentionInDays: 730}, {retentionInDays: 30, totalRetentionInDays: 730}]
    - [{}, {retentionInDays: 90}]

# Switches
- at: ["aws:dynamodb/table:Table#pointInTimeRecovery.enabled"]
  wipes: [[true, false]]
  quiet: [[false, true], [true, null], [null, false]]
- at: ["gcp:pubsub/subscription:Subscription#retainAckedMessages", "aws-native:cassandra:Table#pointInTimeRecoveryEnabled"]
  wipes: [[true, false], [true, null]]
  quiet: [[false, true], [false, null], [null, false]]
- at: ["gcp:alloydb/cluster:Cluster#continuousBackupConfig.enabled"]
  wipes: [[true, false]]
  quiet: [[false, true], [true, null], [null, false]]
- at: ["gcp:sql/databaseInstance:DatabaseInstance#settings"]
  wipes: [[{backupConfiguration: {enabled: true}}, {backupConfiguration: {enabled: false}}], [{backupConfiguration: {binaryLogEnabled: true}}, {backupConfiguration: {}}]]
  quiet:
    - [{backupConfiguration: {enabled: false}}, {backupConfiguration: {enabled: true}}]
    - [{tier: a, backupConfiguration: {enabled: true, transactionLogRetentionDays: 7}}, {tier: b}]
- at: ["gcp:firestore/database:Database#pointInTimeRecoveryEnablement"]
  wipes: [[POINT_IN_TIME_RECOVERY_ENABLED, POINT_IN_TIME_RECOVERY_DISABLED], [POINT_IN_TIME_RECOVERY_ENABLED, null]]
  quiet: [[POINT_IN_TIME_RECOVERY_DISABLED, POINT_IN_TIME_RECOVERY_ENABLED], [null, POINT_IN_TIME_RECOVERY_DISABLED]]
- at: ["azure:operationalinsights/analyticsWorkspace:AnalyticsWorkspace#immediateDataPurgeOn30DaysEnabled"]
  wipes: [[false, true], [null, true]]
  quiet: [[true, false], [true, null]]
- at: ["aws:index/dynamodbTable:DynamodbTable#ttl", "aws-native:dynamodb:GlobalTable#timeToLiveSpecification"]
  wipes: [[null, &ttl {enabled: true, attributeName: a}], [{enabled: false, attributeName: ""}, *ttl], [*ttl, {enabled: true, attributeName: b}]]
  quiet: [[*ttl, {enabled: false, attributeName: a}], [*ttl, null], [null, {enabled: false}]]
- at: ["gcp:vertex/aiRagEngineConfig:AiRagEngineConfig#ragManagedDbConfig"]
  wipes: [[{basic: {}}, {unprovisioned: {}}], [{basic: {}, unprovisioned: null}, {unprovisioned: {}}]]
  quiet: [[{unprovisioned: {}}, {basic: {}}], [{basic: {}}, {scaled: {}}]]
- at: ["gcp:firestore/field:Field#ttlConfig"]
  wipes: [[null, {}]]
  quiet: [[{state: ACTIVE}, null], [{state: ACTIVE}, {}]]
- at: ["gcp:vertex/aiIndex:AiIndex#metadata"]
  wipes: [[{contentsDeltaUri: a}, {contentsDeltaUri: b, isCompleteOverwrite: true}]]
  quiet: [[{contentsDeltaUri: a}, {contentsDeltaUri: b}], [{contentsDeltaUri: a}, {isCompleteOverwrite: true}]]
- at: ["gcp:sql/databaseInstance:DatabaseInstance#restoreBackupContext.backupRunId", "google:index/sqlDatabaseInstance:SqlDatabaseInstance#pointInTimeRestoreContext.pointInTime"]
  wipes: [[null, 1], [1, 2]]
  quiet: [[1, null]]
- at: ["gcp:sql/databaseInstance:DatabaseInstance#backupdrBackup"]
  wipes: [["", a], [a, b]]
  quiet: [[a, null], [a, ""]]
- at: ["aws:ec2/instance:Instance", "aws-native:ec2:Instance"]
  wipes: [[{instanceType: i4i.large}, {instanceType: i4i.xlarge}], [{instanceType: m6gd.large, userData: a}, {instanceType: m6gd.large}]]
  quiet: [[{instanceType: m6g.medium}, {instanceType: m6gd.large}], [{instanceType: inf2.xlarge}, {instanceType: t3.micro}], [{}, {userData: a}]]
- at: ["aws-native:kinesisanalyticsv2:Application#runConfiguration.applicationRestoreConfiguration.applicationRestoreType"]
  wipes: [[null, SKIP_RESTORE_FROM_SNAPSHOT]]
  quiet: [[SKIP_RESTORE_FROM_SNAPSHOT, RESTORE_FROM_LATEST_SNAPSHOT], [SKIP_RESTORE_FROM_SNAPSHOT, null]]
- at: ["azure:managedredis/managedRedis:ManagedRedis#defaultDatabase"]
  wipes: [[{evictionPolicy: a}, null]]
  quiet: [[null, {evictionPolicy: a}], [{evictionPolicy: a}, {evictionPolicy: b}]]
- at: ["azure-native:containerregistry:Registry#policies.retentionPolicy"]
  wipes: [[null, {status: enabled}], [{status: enabled, days: 30}, {status: enabled}]]
  quiet: [[{status: enabled, days: 7}, {status: enabled, days: 30}], [{status: disabled, days: 7}, {days: 1}], [{status: enabled}, null]]

# Schemas
- at: ["aws:dynamodb/table:Table#globalSecondaryIndexes", "aws:index/dynamodbTable:DynamodbTable#globalSecondaryIndices"]
  wipes: [[[{name: a}, {name: b}], [{name: b}]], [[{name: a}], null]]
  quiet: [[[{name: a, readCapacity: 1}], [{name: b}, {name: a}]], [null, [{name: a}]], [[], null]]
- at: ["aws-native:dynamodb:Table#globalSecondaryIndexes"]
  wipes: [[[{indexName: a}], [{indexName: b}]], [[{indexName: a}], null]]
  quiet: [[[{indexName: a}], [{indexName: b}, {indexName: a}]], [null, [{indexName: a}]]]
- at: ["gcp:bigtable/table:Table#columnFamilies", "google:index/bigtableTable:BigtableTable#columnFamilies"]
  wipes: [[[{family: a}, {family: b}], [{family: b}]], [[{family: a}], null]]
  quiet: [[[{family: a, type: ""}], [{family: b}, {family: a}]], [null, [{family: a}]]]
- at: ["azure:cosmosdb/cassandraTable:CassandraTable#schema.columns", "azure-native:operationalinsights:Table#schema.columns"]
  wipes: [[[{name: a}, {name: b}], [{name: b}]]]
  quiet: [[[{name: a}], [{name: b}, {name: a}]], [null, [{name: a}]], [[{name: a}], null]]
- at: ["gcp:bigquery/table:Table", "google:index/bigqueryTable:BigqueryTable"]
  wipes: [[{schema: &columns '[{"name": "a"}, {"name": "b"}]'}, {schema: '[{"name": "b"}]'}], [{schema: *columns}, {schema: "[]"}]]
  quiet:
    - [{schema: *columns}, {schema: '[{"name": "c"}, {"name": "B"}, {"name": "a", "description": "x"}]'}]
    - [{schema: *columns}, {}]
    - [{schema: "null"}, {schema: *columns}]
    - [{schema: *columns, view: {query: p}}, {schema: '[{"name": "b"}]', view: {query: q}}]
- at: ["gcp:spanner/database:Database#ddls", "google:index/spannerDatabase:SpannerDatabase#ddls"]
  wipes:
    - [[&create CREATE TABLE t (a INT64) PRIMARY KEY (a)], [*create, DROP TABLE t]]
    - [null, ["drop table if exists t"]]
    - [[*create, DROP TABLE t, *create], [*create, DROP TABLE t, *create, DROP TABLE t]]
    - [[], ["-- unused\nALTER TABLE t\n  DROP COLUMN b"]]
    - [[], [ALTER TABLE t DROP b]]
    - [[], ["ALTER TABLE t ADD ROW DELETION POLICY (OLDER_THAN(at, INTERVAL 1 DAY))"]]
    - [[], ["ALTER TABLE t ALTER TTL INTERVAL '1 day' ON at"]]
  quiet:
    - [[DROP TABLE old], [DROP TABLE old, *create]]
    - [[], [ALTER TABLE t DROP ROW DELETION POLICY, ALTER TABLE t DROP TTL, ALTER TABLE t DROP CONSTRAINT c, DROP INDEX i, DROP VIEW v]]
    - [[], [ALTER TABLE t ALTER COLUMN b DROP DEFAULT, ALTER TABLE t ADD COLUMN drop_table BOOL]]
    - [[], ["CREATE TABLE u (at TIMESTAMP) PRIMARY KEY (at), ROW DELETION POLICY (OLDER_THAN(at, INTERVAL 1 DAY))"]]
    - [[*create], null]
- at: ["azure-native:cosmosdb:MongoDBResourceMongoDBCollection#resource.indexes"]
  wipes:
    - [null, [&day {key: {keys: [_ts]}, options: {expireAfterSeconds: 86400}}]]
    - [[*day], [&hour {key: {keys: [_ts]}, options: {expireAfterSeconds: 3600}}]]
  quiet: [[[*hour], [*day]], [[*day], null], [[*day], [{key: {keys: [a]}}, *day]]]

# Kafka
- at:
    - kafka:index/topic:Topic#config
    - confluentcloud:index/kafkaTopic:KafkaTopic#config
    - confluent:index/kafkaTopic:KafkaTopic#config
    - gcp:managedkafka/topic:Topic#configs
    - aws:msk/topic:Topic#configs
    - kubernetes:kafka.strimzi.io/v1beta2:KafkaTopic#spec.config
  wipes:
    - [{retention.ms: "86400000"}, {retention.ms: "1000"}]
    - ['{"retention.ms": "-1"}', null]
    - [null, {retention.ms: 0}]
    - [null, {retention.bytes: 1000000}]
    - [{cleanup.policy: compact}, {}]
    - [{}, {cleanup.policy: "compact,delete"}]
  quiet:
    - [{retention.ms: "1000"}, {retention.ms: "86400000"}]
    - [{retention.ms: "1000"}, null]
    - [null, {retention.ms: "-1", retention.bytes: -1, cleanup.policy: delete}]
    - [{cleanup.policy: "compact,delete"}, {cleanup.policy: compact, retention.ms: 1}]
- at: ["aiven:index/kafkaTopic:KafkaTopic#config.retentionMs"]
  wipes: [["2000", "1000"], ["-1", "1000"]]
  quiet: [["1000", "2000"], ["1000", "-1"], ["1000", null]]
- at: ["aiven:index/kafkaTopic:KafkaTopic#config.cleanupPolicy"]
  wipes: [[compact, delete], [null, compact]]
  quiet: [["compact,delete", compact], [null, delete], [compact, null]]

# Rules of expiry
- at: ["aws:s3/bucketLifecycleConfiguration:BucketLifecycleConfiguration#rules", "aws:s3/bucket:Bucket#lifecycleRules"]
  wipes:
    - [null, [&logs {id: a, status: Enabled, filter: {prefix: logs/}, expiration: {days: 30}}]]
    - [[*logs], [{filter: {prefix: logs/}, expiration: {days: 7}}]]
    - [[*logs], [{filter: {}, expiration: {days: 30}}]]
    - [[{status: Disabled, expiration: {days: 30}}], [*logs]]
    - [[{enabled: false, expiration: {days: 30}}], [*logs]]
    - [[{filter: {tag: {key: a, value: b}}, expiration: {days: 30}}], [*logs]]
    - [[{filter: {and: {objectSizeLessThan: 9}}, expiration: {days: 30}}], [*logs]]
    - [[{expiration: {date: "2032-01-01T00:00:00Z"}}], [{expiration: {date: "2031-01-01T00:00:00Z"}}]]
    - [[*logs], [*logs, {noncurrentVersionExpiration: {days: 90}}]]
    - [[&five {noncurrentVersionExpiration: {noncurrentDays: 9, newerNoncurrentVersions: 5}}], [{noncurrentVersionExpiration: {noncurrentDays: 9}}]]
  quiet:
    - [[*logs], null]
    - [[*logs], [{id: b, filter: {and: {prefix: logs/app/, tags: {a: b}}}, expiration: {days: 90}}]]
    - [[*logs], [{transitions: [{days: 1}], abortIncompleteMultipartUpload: {daysAfterInitiation: 1}}, *logs]]
    - [[{prefix: "", filter: {prefix: logs/, tag: null, objectSizeLessThan: 0}, expiration: {days: 30, date: ""}}], [*logs]]
    - [null, [{expiration: {days: 0, expiredObjectDeleteMarker: true}}, {status: Disabled, expiration: {days: 1}}]]
    - [[*five], [{noncurrentVersionExpiration: {noncurrentDays: 9, newerNoncurrentVersions: 6}}]]
- at: ["aws:index/s3BucketLifecycleConfiguration:S3BucketLifecycleConfiguration#rules", "aws:s3/bucketV2:BucketV2#lifecycleRules"]
  wipes:
    - [[&lists {filters: [{prefix: logs/, ands: [], tags: []}], expirations: [{days: 30}]}], [{filters: [{prefix: logs/}], expirations: [{days: 7}]}]]
    - [[*lists], [{filters: [{}], expirations: [{days: 30}]}]]
    - [[{filters: [{tags: [{key: a, value: b}]}], expirations: [{days: 30}]}], [{filters: [{tags: [{key: a, value: c}]}], expirations: [{days: 30}]}]]
    - [[*lists], [{noncurrentVersionExpirations: [{noncurrentDays: 1}]}]]
  quiet:
    - [[*lists], [{filters: [{ands: [{prefix: logs/a, tags: {a: b}}]}], expirations: [{days: 31}]}]]
    - [[*lists], [{expirations: [], transitions: [{days: 1}]}]]
- at: ["aws-native:s3:Bucket#lifecycleConfiguration.rules"]
  wipes:
    - [null, [&tagged {status: Enabled, prefix: logs/, tagFilters: [{key: a, value: b}], expirationInDays: 30}]]
    - [[*tagged], [{prefix: logs/, expirationInDays: 30}]]
    - [[{expirationInDays: 30}], [{expirationInDays: 7}]]
    - [[*tagged], [{noncurrentVersionExpiration: {noncurrentDays: 30}}]]
  quiet: [[[{expirationInDays: 30}], [*tagged]], [[*tagged], null], [[*tagged], [{transitions: []}, *tagged]]]
- at: ["aws:ecr/lifecyclePolicy:LifecyclePolicy#policy", "aws-native:ecr:Repository#lifecyclePolicy.lifecyclePolicyText"]
  wipes:
    - [null, &ten '{"rules": [{"action": {"type": "expire"}, "selection": {"tagStatus": "any", "countType": "imageCountMoreThan", "countNumber": 10}}]}']
    - [*ten, {rules: [{selection: {tagStatus: any, countType: imageCountMoreThan, countNumber: 5}}]}]
    - [&untagged {rules: [{selection: {tagStatus: untagged, countType: imageCountMoreThan, countNumber: 10}}]}, *ten]
  quiet: [[*ten, null], [*ten, *untagged], [*ten, {rules: [{selection: {tagStatus: any, countType: imageCountMoreThan, countNumber: 50}}]}]]
- at: ["aws-native:opensearchserverless:LifecyclePolicy#policy"]
  wipes:
    - [&ever '{"Rules": [{"Resource": ["index/a/*"], "NoMinIndexRetention": true}]}', &week '{"Rules": [{"Resource": ["index/a/*"], "MinIndexRetention": "7d"}]}']
    - [*week, &short '{"Rules": [{"Resource": ["index/a/*"], "MinIndexRetention": "24h"}]}']
  quiet: [[*week, *ever], [*short, *week], [*week, null]]
- at: ["gcp:storage/bucket:Bucket#lifecycleRules", "google-native:storage/v1:Bucket#lifecycle.rule"]
  wipes:
    - [null, [&month {action: &delete {type: Delete}, condition: {age: 30, matchesPrefixes: [logs/]}}]]
    - [[*month], [{action: *delete, condition: {age: 7, matchesPrefixes: [logs/]}}]]
    - [[*month], [{action: *delete, condition: {age: 30}}]]
    - [[{action: *delete, condition: {numNewerVersions: 5}}], [{action: *delete, condition: {numNewerVersions: 2}}]]
    - [[{action: *delete, condition: {withState: ARCHIVED}}], [{action: *delete, condition: {withState: ANY}}]]
    - [[{action: *delete, condition: {createdBefore: "2020-01-01"}}], [{action: *delete, condition: {createdBefore: "2021-01-01"}}]]
  quiet:
    - [[*month], null]
    - [[*month], [{action: *delete, condition: {age: 90, matchesPrefixes: [logs/app/], withState: LIVE}}]]
    - [[{action: *delete, condition: {age: 30, createdBefore: "", numNewerVersions: 0, matchesSuffixes: [], withState: ANY, sendAgeIfZero: false}}], [*month]]
    - [null, [{action: {type: SetStorageClass}, condition: {age: 1}}]]
- at: ["gcp:bigtable/gCPolicy:GCPolicy#gcRules"]
  wipes:
    - ["", &age '{"rules": [{"max_age": "168h"}]}']
    - [*age, &young '{"rules": [{"max_age": "10h"}]}']
    - [*age, &either '{"mode": "union", "rules": [{"max_age": "168h"}, {"max_version": 2}]}']
    - [&both '{"mode": "intersection", "rules": [{"max_age": "168h"}, {"max_version": 2}]}', *age]
  quiet: [[*young, *age], [*either, *age], [*age, *both], [*either, *both], [*age, null]]
- at: ["gcp:artifactregistry/repository:Repository"]
  wipes:
    - [{}, {cleanupPolicies: [&old {action: DELETE, condition: {olderThan: 30d}}]}]
    - [{cleanupPolicies: [*old], cleanupPolicyDryRun: true}, {cleanupPolicies: [*old]}]
    - [{cleanupPolicies: [*old]}, {cleanupPolicies: [{action: DELETE, condition: {olderThan: 1d}}]}]
    - [{cleanupPolicies: [*old, &keep {action: KEEP, mostRecentVersions: {keepCount: 5}}]}, {cleanupPolicies: [*old]}]
    - [{cleanupPolicies: [*old, *keep]}, {cleanupPolicies: [*old, {action: KEEP, mostRecentVersions: {keepCount: 1}}]}]
  quiet:
    - [{}, {cleanupPolicies: [*old], cleanupPolicyDryRun: true}]
    - [{cleanupPolicies: [*old, *keep]}, {}]
    - [{cleanupPolicies: [{action: DELETE, condition: {olderThan: 2592000s, tagState: ANY, tagPrefixes: []}}]}, {cleanupPolicies: [*keep, *old]}]
    - [{cleanupPolicies: [*old, *keep]}, {cleanupPolicies: [*old, {action: KEEP, mostRecentVersions: {keepCount: 9}}]}]
- at: ["azure:storage/managementPolicy:ManagementPolicy#rules", "azurerm:index/storageManagementPolicy:StorageManagementPolicy#rules"]
  wipes:
    - [null, [&blobs {enabled: true, filters: {blobTypes: [blockBlob], prefixMatches: [logs/]}, actions: &after {version: {deleteAfterDaysSinceCreation: 30}}}]]
    - [[{actions: *after}], [{actions: {version: {deleteAfterDaysSinceCreation: 0}}}]]
    - [[{actions: {version: {deleteAfterDaysSinceCreation: -1}}}], [*blobs]]
    - [[*blobs], [{filters: {blobTypes: [blockBlob]}, actions: *after}]]
    - [[{filters: {matchBlobIndexTags: [{name: a, value: b}]}, actions: *after}], [{filters: {matchBlobIndexTags: [{name: a, value: c}]}, actions: *after}]]
  quiet:
    - [[*blobs], null]
    - [[{actions: *after}], [*blobs]]
    - [[*blobs], [{actions: {version: {deleteAfterDaysSinceCreation: -1, changeTierToCoolAfterDaysSinceCreation: 1}}}, *blobs]]
    - [null, [{enabled: false, actions: *after}]]
- at: ["azure-native:storage:ManagementPolicy#policy.rules"]
  wipes:
    - [null, [&some {definition: {filters: {prefixMatch: [logs/]}, actions: &thirty {baseBlob: {delete: {daysAfterModificationGreaterThan: 30}}}}}]]
    - [[*some], [&all {definition: {actions: *thirty}}]]
    - [[*all], [{definition: {actions: {baseBlob: {delete: {daysAfterModificationGreaterThan: 7}}}}}]]
  quiet: [[[*all], [*some]], [[*some], null], [null, [{definition: {actions: {baseBlob: {tierToCool: {daysAfterModificationGreaterThan: 1}}}}}]]]

# Bundles. templates_test.go has CloudFormation's and Heat's templates.
- at: ["aws:cloudformation/stackInstances:StackInstances"]
  wipes: [[{regions: [a, b]}, {regions: [a]}]]
  quiet: [[{regions: [a]}, {regions: [b, a]}], [{regions: [a, b]}, {regions: [a], retainStacks: true}], [{accounts: ["1"]}, {}]]
- at: ["aws-native:cloudformation:StackSet#stackInstancesGroup"]
  wipes:
    - [[&wide {regions: [a, b], deploymentTargets: {accounts: ["1"]}}], [&narrow {regions: [a], deploymentTargets: {accounts: ["1"]}}]]
    - [[*narrow], null]
  quiet: [[[*narrow], [*wide]], [null, [*wide]]]
- at: ["gcp:deploymentmanager/deployment:Deployment#target.config.content"]
  wipes: [["resources: [{name: a, type: storage.v1.bucket}]", "resources: []"], ["resources: [{name: a, type: 'gcp-types/storage-v1:buckets'}]", null], ["resources: [{name: a, type: db.jinja}]", ""]]
  quiet: [["resources: [{name: a, type: compute.v1.firewall}]", "resources: [{name: b, type: storage.v1.bucket}]"]]
- at: ["azure:core/resourceGroupTemplateDeployment:ResourceGroupTemplateDeployment"]
  wipes:
    - [{deploymentMode: Incremental}, {deploymentMode: Complete}]
    - - &arm
        deploymentMode: Complete
        parametersContent: '{"account": {"value": "a"}}'
        templateContent: >-
          {"parameters": {"account": {}, "tag": {}}, "variables": {"name": "[toLower(parameters('account'))]"}, "resources": [
          {"type": "Microsoft.Storage/storageAccounts", "name": "[variables('name')]"}, {"type": "Microsoft.Network/virtualNetworks", "name": "n"}]}
      - {deploymentMode: Complete, templateContent: '{"resources": []}'}
    - [*arm, {<<: *arm, parametersContent: '{"account": {"value": "b"}}'}]
    - [*arm, {deploymentMode: Complete, templateSpecVersionId: other}]
  quiet:
    - [*arm, {deploymentMode: Incremental, templateContent: '{"resources": []}'}]
    - [*arm, {<<: *arm, parametersContent: '{"account": {"value": "a"}, "tag": {"value": "b"}}'}]
    - - {deploymentMode: Complete, templateContent: '{"resources": {"net": {"type": "Microsoft.Network/virtualNetworks", "name": "n"}}}'}
      - {deploymentMode: Complete, templateContent: '{"resources": []}'}
- at: ["azure-native:resources:Deployment#properties"]
  wipes:
    - [{mode: Incremental}, {mode: Complete}]
    - - &made
        mode: Complete
        outputResources:
          - id: /subscriptions/s/resourceGroups/g/providers/Microsoft.DBforPostgreSQL/flexibleServers/db
          - id: /subscriptions/s/resourceGroups/g/providers/Microsoft.Network/virtualNetworks/n
      - {mode: Complete, template: {resources: [{type: Microsoft.DBforPostgreSQL/flexibleServers, name: other}]}}
    - [*made, {mode: Complete, templateLink: {uri: elsewhere}}]
  quiet:
    - [*made, {mode: Complete, template: {resources: [{type: Microsoft.DBforPostgreSQL/flexibleServers, name: db}]}}]
    - [*made, {mode: Complete, template: {resources: {db: {type: Microsoft.DBforPostgreSQL/flexibleServers, name: "[parameters('db')]"}}}}]
    - [*made, {mode: Incremental, template: {resources: []}}]

# Kubernetes
- at: ["kubernetes:apps/v1:StatefulSet#spec"]
  wipes:
    - - &three {replicas: 3, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}, volumeClaimTemplates: [{metadata: {name: data}}]}
      - {<<: *three, replicas: 0}
    - [*three, &retained {<<: *three, replicas: 2, persistentVolumeClaimRetentionPolicy: {whenScaled: Retain}}]
    - [*retained, {<<: *three, replicas: 1}]
    - [*three, &moved {<<: *three, ordinals: {start: 1}}]
    - [*moved, *three]
  quiet:
    - [*three, {<<: *three, replicas: 4}]
    - [*retained, {<<: *retained, replicas: 0}]
    - [*moved, {<<: *three, replicas: 4}]
    - [*three, {<<: *three, replicas: null, minReadySeconds: 1}]
    - [{<<: *three, volumeClaimTemplates: null}, {<<: *three, replicas: 1, volumeClaimTemplates: null}]
- at: ["kubernetes:apps/v1:StatefulSet"]
  wipes:
    - - {spec: *three, metadata: {managedFields: [{manager: pulumi-kubernetes-1a, operation: Apply, fieldsV1: &count {"f:spec": {"f:replicas": {}}}}]}}
      - &uncounted {spec: {<<: *three, replicas: null}}
    - [{spec: *three, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: '{"spec": {"replicas": 3}}'}}}, *uncounted]
  quiet:
    - [{spec: *three, metadata: {managedFields: [{manager: kube-controller-manager, operation: Update, fieldsV1: *count}]}}, *uncounted]
- at: ["kubernetes:apps/v1:StatefulSetPatch#spec"]
  wipes: [[*three, {replicas: 1}]]
  quiet: [[*three, {replicas: 4}], [*three, {minReadySeconds: 1}], [*retained, {replicas: 1}]]
- at: ["kubernetes:core/v1:PersistentVolume"]
  wipes: [[{spec: {persistentVolumeReclaimPolicy: Retain}, status: {phase: Released}}, &reclaim {spec: {persistentVolumeReclaimPolicy: Delete}}]]
  quiet: [[{spec: {persistentVolumeReclaimPolicy: Retain}, status: {phase: Bound}}, *reclaim], [*reclaim, {spec: {}}]]
- at: ["kubernetes:monitoring.coreos.com/v1:Prometheus#spec"]
  wipes: [[{retention: 30d}, {retention: 1w}], [{retention: 30d}, {}], [{retentionSize: 9GB}, {retention: 30d}]]
  quiet: [[{retention: 1w}, {retention: 30d}], [{}, {retention: 2d}], [{retention: 30d}, {retentionSize: 9GB}]]
- at: ["crds:operator.victoriametrics.com/v1beta1:VMSingle#spec.retentionPeriod"]
  wipes: [["12", 90d], [1y, "3"], ["3", null]]
  quiet: [[14d, "1"], ["1", 1y], [14d, null], [null, 2M]]
- at: ["kubernetes:postgresql.cnpg.io/v1:Cluster#spec.backup"]
  wipes: [[{retentionPolicy: 3m}, {retentionPolicy: 4w}], [{target: primary}, {retentionPolicy: 30d}]]
  quiet: [[{retentionPolicy: 30d}, {retentionPolicy: 3m}], [{retentionPolicy: 30d}, {}], [null, {retentionPolicy: 30d}]]
- at: ["kubernetes:postgresql.cnpg.io/v1:Database#spec.ensure"]
  wipes: [[present, absent], [null, absent]]
  quiet: [[absent, present], [present, null]]
