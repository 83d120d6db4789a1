# What Holdfast knows about terraform-provider-aws 6, in pulumi-aws or through the terraform-provider
# plugin. A line with two entries has pulumi-aws's token first, and that plugin's second.
#
# Sources:
#   [import]      the Import section of each resource in the Python SDK of pulumi-aws 7.51.1
#   [createOnly]  CloudFormation's create-only properties, which are the replace_on_changes of the
#                 Python SDK of pulumi-aws-native 1.84.0
#   [api]         the API descriptions in botocore 1.45.8

# Before version 6, only the provider has a region. These services have none.
locators: ["aws:**#region", pulumi:providers:aws#region]
global: [aws:iam:*, aws:index:Iam*, aws:route53:Record, aws:index:Route53Record]

# Most IDs are names, which may exist in every region.
chosenIds: ["aws:**"]

# An ARN has the account and the region, which an ID that is a name lacks.
uid: ["aws:**#arn"]

takesAlong:
  # [api] DeleteTable, DeleteLogGroup, DeleteTopic, DeleteSecret, Glue's DeleteDatabase and Cognito's DeleteUserPool
  - {resource: aws:dynamodb:Table, contains: aws:dynamodb:TableItem, where: {name: tableName}}
  - {resource: aws:index:DynamodbTable, contains: aws:index:DynamodbTableItem, where: {name: tableName}}
  - {resource: aws:cloudwatch:LogGroup, contains: aws:cloudwatch:LogStream, where: {name: logGroupName}}
  - {resource: aws:index:CloudwatchLogGroup, contains: aws:index:CloudwatchLogStream, where: {name: logGroupName}}
  - {resource: aws:sns:Topic, contains: aws:sns:TopicSubscription, where: {arn: topic}}
  - {resource: aws:index:SnsTopic, contains: aws:index:SnsTopicSubscription, where: {arn: topicArn}}
  - {resource: aws:secretsmanager:Secret, contains: aws:secretsmanager:SecretVersion, where: {id: secretId}}
  - {resource: aws:index:SecretsmanagerSecret, contains: aws:index:SecretsmanagerSecretVersion, where: {id: secretId}}
  - {resource: aws:glue:CatalogDatabase, contains: aws:glue:CatalogTable, where: {name: databaseName}}
  - {resource: aws:index:GlueCatalogDatabase, contains: aws:index:GlueCatalogTable, where: {name: databaseName}}
  - {resource: aws:cognito:UserPool, contains: "aws:cognito:*", where: {id: userPoolId}}
  - {resource: aws:index:CognitoUserPool, contains: "aws:index:Cognito*", where: {id: userPoolId}}
  # Keyspaces deletes a keyspace's tables, and MSK a cluster's topics.
  - {resource: aws:keyspaces:Keyspace, contains: aws:keyspaces:Table, where: {name: keyspaceName}}
  - {resource: aws:index:KeyspacesKeyspace, contains: aws:index:KeyspacesTable, where: {name: keyspaceName}}
  - {resource: "aws:msk:*Cluster", contains: aws:msk:Topic, where: {arn: clusterArn}}
  - {resource: "aws:index:Msk*Cluster", contains: aws:index:MskTopic, where: {arn: clusterArn}}
  - {resource: "aws:msk:*Cluster", contains: pulumi:providers:kafka}
  - {resource: "aws:index:Msk*Cluster", contains: pulumi:providers:kafka}
  # The provider empties these under forceDestroy.
  - {resource: aws:s3:Bucket, contains: "aws:s3:*Object*", where: {bucket: bucket}}
  - {resource: aws:s3:BucketV2, contains: "aws:s3:*Object*", where: {bucket: bucket}}
  - {resource: aws:index:S3Bucket, contains: "aws:index:S3*Object*", where: {bucket: bucket}}
  - {resource: aws:route53:Zone, contains: aws:route53:Record, where: {zoneId: zoneId}}
  - {resource: aws:index:Route53Zone, contains: aws:index:Route53Record, where: {zoneId: zoneId}}
  # A server holds all that is managed through a provider which has its address, or is configured from it.
  - {resource: aws:rds:Instance, contains: pulumi:providers:postgresql, where: {address: host}}
  - {resource: aws:index:DbInstance, contains: pulumi:providers:postgresql, where: {address: host}}
  - {resource: aws:rds:Instance, contains: "pulumi:providers:*sql*"}
  - {resource: aws:index:DbInstance, contains: "pulumi:providers:*sql*"}
  - {resource: aws:rds:Cluster, contains: pulumi:providers:postgresql, where: {endpoint: host}}
  - {resource: aws:index:RdsCluster, contains: pulumi:providers:postgresql, where: {endpoint: host}}
  - {resource: aws:rds:Cluster, contains: "pulumi:providers:*sql*"}
  - {resource: aws:index:RdsCluster, contains: "pulumi:providers:*sql*"}
  - {resource: aws:eks:Cluster, contains: pulumi:providers:kubernetes}
  - {resource: aws:index:EksCluster, contains: pulumi:providers:kubernetes}

identityInId: true

# [import] says what each ID is made of. Not every input of these names addresses its object, but
# refusing is the safe mistake.
identity: [
  # The regular names.
  aws:**#name, aws:**#namePrefix, aws:**#identifier, aws:**#arn, 'aws:**#["*Name"]', 'aws:**#["*Id"]',
  'aws:**#["*Arn"]', 'aws:**#["*Identifier"]',
  # Irregular names.
  aws:**#account, aws:**#accountAlias, aws:**#agentVersion, aws:**#alternateContactType, aws:**#basePath,
  aws:**#botVersion, aws:**#bucket, aws:**#cluster, aws:**#destinationCidrBlock,
  aws:**#destinationIpv6CidrBlock, aws:**#domain, aws:**#ecrRepositoryPrefix, aws:**#emailIdentity,
  aws:**#expectedBucketOwner, aws:**#field, aws:**#group, aws:**#httpMethod, aws:**#identity,
  aws:**#instanceFamily, aws:**#key, aws:**#loadBalancer, aws:**#namespace, aws:**#patchGroup,
  aws:**#policyRuleNumber, aws:**#policyType, aws:**#principal, aws:**#qualifier, aws:**#queueUrl,
  aws:**#repository, aws:**#resourceType, aws:**#role, aws:**#rule, aws:**#ruleNumber,
  aws:**#scalableDimension, aws:**#scope, aws:**#service, aws:**#serviceNamespace,
  aws:**#servicePrincipal, aws:**#statusCode, aws:**#user, aws:**#username,
  # Names that are ordinary properties of most other types.
  aws:apigateway:*#restApi, aws:directoryservice:IpRoute#cidrIp, aws:pinpoint:Smsvoicev2Keyword#keyword,
  aws:s3control:MultiRegionAccessPointRoutes#mrap,
  aws:appsync:Resolver#type, aws:index:AppsyncResolver#type,
  aws:ec2:SecurityGroupRule#type, aws:index:SecurityGroupRule#type,
  aws:ec2:SecurityGroupRule#protocol, aws:index:SecurityGroupRule#protocol,
  aws:ec2:SecurityGroupRule#fromPort, aws:index:SecurityGroupRule#fromPort,
  aws:ec2:SecurityGroupRule#toPort, aws:index:SecurityGroupRule#toPort,
  aws:ec2:SecurityGroupRule#cidrBlocks, aws:index:SecurityGroupRule#cidrBlocks,
  aws:ec2:SecurityGroupRule#ipv6CidrBlocks, aws:index:SecurityGroupRule#ipv6CidrBlocks,
  aws:ec2:SecurityGroupRule#prefixListIds, aws:index:SecurityGroupRule#prefixListIds,
  aws:ec2:SecurityGroupRule#self, aws:index:SecurityGroupRule#self,
  aws:ecr:RepositoryCreationTemplate#prefix, aws:index:EcrRepositoryCreationTemplate#prefix,
  aws:ecs:TaskDefinition#family, aws:index:EcsTaskDefinition#family,
  aws:opensearch:ServerlessAccessPolicy#type, aws:index:OpensearchserverlessAccessPolicy#type,
  aws:opensearch:ServerlessLifecyclePolicy#type, aws:index:OpensearchserverlessLifecyclePolicy#type,
  aws:opensearch:ServerlessSecurityPolicy#type, aws:index:OpensearchserverlessSecurityPolicy#type,
  aws:rds:CustomDbEngineVersion#engine, aws:index:RdsCustomDbEngineVersion#engine,
  aws:rds:CustomDbEngineVersion#engineVersion, aws:index:RdsCustomDbEngineVersion#engineVersion,
]

# [createOnly], without what `identity` already covers.
immutable: [
  aws:acm:Certificate#keyAlgorithm, aws:index:AcmCertificate#keyAlgorithm,
  aws:acm:Certificate#subjectAlternativeNames, aws:index:AcmCertificate#subjectAlternativeNames,
  aws:ec2:Instance#ami, aws:index:Instance#ami,
  aws:ec2:Instance#availabilityZone, aws:index:Instance#availabilityZone,
  aws:ec2:Instance#privateIp, aws:index:Instance#privateIp,
  aws:ec2:KeyPair#publicKey, aws:index:KeyPair#publicKey,
  aws:ec2:NatGateway#connectivityType, aws:index:NatGateway#connectivityType,
  aws:ec2:SecurityGroup#description, aws:index:SecurityGroup#description,
  aws:ec2:Subnet#availabilityZone, aws:index:Subnet#availabilityZone,
  aws:ec2:Subnet#cidrBlock, aws:index:Subnet#cidrBlock,
  aws:ec2:Vpc#cidrBlock, aws:index:Vpc#cidrBlock,
  aws:ecr:Repository#encryptionConfigurations, aws:index:EcrRepository#encryptionConfigurations,
  aws:ecs:TaskDefinition#containerDefinitions, aws:index:EcsTaskDefinition#containerDefinitions,
  aws:ecs:TaskDefinition#cpu, aws:index:EcsTaskDefinition#cpu,
  aws:ecs:TaskDefinition#memory, aws:index:EcsTaskDefinition#memory,
  aws:ecs:TaskDefinition#networkMode, aws:index:EcsTaskDefinition#networkMode,
  aws:efs:FileSystem#encrypted, aws:index:EfsFileSystem#encrypted,
  aws:efs:FileSystem#performanceMode, aws:index:EfsFileSystem#performanceMode,
  aws:eks:NodeGroup#amiType, aws:index:EksNodeGroup#amiType,
  aws:eks:NodeGroup#capacityType, aws:index:EksNodeGroup#capacityType,
  aws:eks:NodeGroup#diskSize, aws:index:EksNodeGroup#diskSize,
  aws:eks:NodeGroup#instanceTypes, aws:index:EksNodeGroup#instanceTypes,
  aws:eks:NodeGroup#subnetIds, aws:index:EksNodeGroup#subnetIds,
  aws:elasticache:ReplicationGroup#atRestEncryptionEnabled, aws:index:ElasticacheReplicationGroup#atRestEncryptionEnabled,
  aws:elasticache:ReplicationGroup#port, aws:index:ElasticacheReplicationGroup#port,
  aws:iam:Policy#description, aws:index:IamPolicy#description,
  aws:iam:Policy#path, aws:index:IamPolicy#path,
  aws:iam:Role#path, aws:index:IamRole#path,
  aws:lambda:Function#packageType, aws:index:LambdaFunction#packageType,
  aws:lb:LoadBalancer#internal, aws:index:Lb#internal,
  aws:lb:LoadBalancer#loadBalancerType, aws:index:Lb#loadBalancerType,
  aws:lb:TargetGroup#port, aws:index:LbTargetGroup#port,
  aws:lb:TargetGroup#protocol, aws:index:LbTargetGroup#protocol,
  aws:lb:TargetGroup#targetType, aws:index:LbTargetGroup#targetType,
  aws:rds:Cluster#engineMode, aws:index:RdsCluster#engineMode,
  aws:rds:Cluster#storageEncrypted, aws:index:RdsCluster#storageEncrypted,
  aws:rds:Instance#characterSetName, aws:index:DbInstance#characterSetName,
  aws:rds:Instance#storageEncrypted, aws:index:DbInstance#storageEncrypted,
  aws:rds:Instance#timezone, aws:index:DbInstance#timezone,
  aws:rds:ParameterGroup#description, aws:index:DbParameterGroup#description,
  aws:rds:ParameterGroup#family, aws:index:DbParameterGroup#family,
  aws:sns:Topic#fifoTopic, aws:index:SnsTopic#fifoTopic,
  aws:sqs:Queue#fifoQueue, aws:index:SqsQueue#fifoQueue,
  # [api]: ModifyVolume takes neither.
  aws:ebs:Volume#availabilityZone, aws:index:EbsVolume#availabilityZone,
  aws:ebs:Volume#encrypted, aws:index:EbsVolume#encrypted,
  # [api]: no call changes these. A secret's or a layer's version is made anew.
  aws:dynamodb:Table#hashKey, aws:index:DynamodbTable#hashKey,
  aws:dynamodb:Table#rangeKey, aws:index:DynamodbTable#rangeKey,
  aws:kms:Key#customerMasterKeySpec, aws:index:KmsKey#customerMasterKeySpec,
  aws:kms:Key#keyUsage, aws:index:KmsKey#keyUsage,
  aws:lambda:LayerVersion#description, aws:index:LambdaLayerVersion#description,
  aws:secretsmanager:SecretVersion#secretString, aws:index:SecretsmanagerSecretVersion#secretString,
  aws:sns:TopicSubscription#endpoint, aws:index:SnsTopicSubscription#endpoint,
  aws:sns:TopicSubscription#protocol, aws:index:SnsTopicSubscription#protocol,
]

rules:
  # AWS takes a key's bare ID and reports its ARN (hashicorp/terraform#7842 and #10356). An alias is
  # left out, since it can be pointed at another key.
  - &key
    resource: "aws:**"
    property: kmsKeyId
    when: >-
      type(old) == string && type(new) == string && new.matches('^[0-9a-f-]{36}$') &&
      old.matches('^arn:[a-z-]+:kms:[a-z0-9-]+:[0-9]{12}:key/' + new + '$')
    then: same
    reason: both name the same KMS key
  - <<: *key
    property: rootBlockDevice.kmsKeyId

  # [api]: RDS and ElastiCache store a subnet group's name in lower case (hashicorp/terraform#4255).
  - &lower
    resource: aws:rds:Cluster
    property: dbSubnetGroupName
    when: type(new) == string && old == new.lowerAscii()
    then: same
    reason: AWS stores this name in lower case
  - {<<: *lower, resource: "aws:index:RdsCluster"}
  - {<<: *lower, resource: "aws:elasticache:*", property: subnetGroupName}
  - {<<: *lower, resource: "aws:index:Elasticache*", property: subnetGroupName}

# What an update deletes. A setting that only applies to what is written later, such as a backup plan's lifecycle or a
# keyspace table's default TTL, is left out. Source, unless another is given: the inputs' descriptions in that SDK.
destructive:
  # With no value, 0 or -1, these keep everything for ever.
  - resource: [
      aws:cloudwatch:LogGroup#retentionInDays, aws:index:CloudwatchLogGroup#retentionInDays,
      aws:cloudwatch:EventArchive#retentionDays, aws:index:CloudwatchEventArchive#retentionDays,
      aws:securitylake:DataLake#configuration.lifecycleConfiguration.expiration.days,
      "aws:index:SecuritylakeDataLake#configurations[*].lifecycleConfigurations[*].expirations[*].days",
    ]
    when: &limited shorter(0, new) && (!shorter(0, old) || shorter(new, old))
    reason: older events are deleted
  - resource: [
      aws:redshift:ClusterSnapshot#manualSnapshotRetentionPeriod,
      aws:index:RedshiftClusterSnapshot#manualSnapshotRetentionPeriod,
      aws:redshiftserverless:Snapshot#retentionPeriod, aws:index:RedshiftserverlessSnapshot#retentionPeriod,
    ]
    when: *limited
    reason: the snapshot expires sooner

  # With no value, these stay as they are.
  - resource: [
      aws:amp:WorkspaceConfiguration#retentionPeriodInDays,
      aws:index:PrometheusWorkspaceConfiguration#retentionPeriodInDays,
      aws:bedrock:AgentcoreMemory#eventExpiryDuration, aws:index:BedrockagentcoreMemory#eventExpiryDuration,
      aws:cfg:RetentionConfiguration#retentionPeriodInDays,
      aws:index:ConfigRetentionConfiguration#retentionPeriodInDays,
      aws:customerprofiles:Domain#defaultExpirationDays, aws:index:CustomerprofilesDomain#defaultExpirationDays,
      aws:timestreamwrite:Table#retentionProperties.magneticStoreRetentionPeriodInDays,
      aws:index:TimestreamwriteTable#retentionProperties.magneticStoreRetentionPeriodInDays,
      aws:rds:Cluster#performanceInsightsRetentionPeriod, aws:index:RdsCluster#performanceInsightsRetentionPeriod,
      aws:rds:Instance#performanceInsightsRetentionPeriod, aws:index:DbInstance#performanceInsightsRetentionPeriod,
    ]
    when: shorter(new, old)
    reason: older records are deleted
  - resource: [
      aws:rds:Cluster#backupRetentionPeriod, aws:index:RdsCluster#backupRetentionPeriod,
      aws:rds:Instance#backupRetentionPeriod, aws:index:DbInstance#backupRetentionPeriod,
      aws:docdb:ElasticCluster#backupRetentionPeriod, aws:index:DocdbelasticCluster#backupRetentionPeriod,
      aws:dynamodb:Table#pointInTimeRecovery.recoveryPeriodInDays,
      aws:index:DynamodbTable#pointInTimeRecovery.recoveryPeriodInDays,
      aws:elasticache:ServerlessCache#snapshotRetentionLimit,
      aws:index:ElasticacheServerlessCache#snapshotRetentionLimit,
      aws:memorydb:Cluster#snapshotRetentionLimit, aws:index:MemorydbCluster#snapshotRetentionLimit,
      aws:fsx:LustreFileSystem#automaticBackupRetentionDays, aws:index:FsxLustreFileSystem#automaticBackupRetentionDays,
      aws:odb:AutonomousDatabase#backupRetentionPeriodInDays,
      aws:redshift:SnapshotCopy#retentionPeriod, aws:index:RedshiftSnapshotCopy#retentionPeriod,
      "aws:dlm:LifecyclePolicy#policyDetails.schedules[*].retainRule.count",
      "aws:index:DlmLifecyclePolicy#policyDetails.schedules[*].retainRule.count",
    ]
    when: shorter(new, old)
    reason: &backups older backups are deleted
  - resource: [
      aws:s3tables:Table#maintenanceConfiguration.icebergSnapshotManagement.settings.maxSnapshotAgeHours,
      aws:index:S3tablesTable#maintenanceConfiguration.icebergSnapshotManagement.settings.maxSnapshotAgeHours,
      aws:s3tables:Table#maintenanceConfiguration.icebergSnapshotManagement.settings.minSnapshotsToKeep,
      aws:index:S3tablesTable#maintenanceConfiguration.icebergSnapshotManagement.settings.minSnapshotsToKeep,
      aws:glue:CatalogTableOptimizer#configuration.retentionConfiguration.icebergConfiguration.numberOfSnapshotsToRetain,
      "aws:index:GlueCatalogTableOptimizer#configurations[*].retentionConfigurations[*].icebergConfigurations[*].numberOfSnapshotsToRetain",
      aws:glue:CatalogTableOptimizer#configuration.retentionConfiguration.icebergConfiguration.snapshotRetentionPeriodInDays,
      "aws:index:GlueCatalogTableOptimizer#configurations[*].retentionConfigurations[*].icebergConfigurations[*].snapshotRetentionPeriodInDays",
    ]
    when: shorter(new, old)
    reason: older snapshots of the table are deleted
  - resource: aws:mailmanager:Archive#retention.retentionPeriod
    when: >-
      cel.bind(periods, 'THREE_MONTHS SIX_MONTHS NINE_MONTHS ONE_YEAR EIGHTEEN_MONTHS TWO_YEARS THIRTY_MONTHS ' +
        'THREE_YEARS FOUR_YEARS FIVE_YEARS SIX_YEARS SEVEN_YEARS EIGHT_YEARS NINE_YEARS TEN_YEARS PERMANENT',
      old != null && new != null && periods.indexOf(new) < periods.indexOf(old))
    reason: older mail is deleted

  # With no value, these go back to a default.
  - resource: [aws:sqs:Queue#messageRetentionSeconds, aws:index:SqsQueue#messageRetentionSeconds]
    when: "shorter(new == null ? 345600 : new, old == null ? 345600 : old)"
    reason: older messages are deleted
  - resource: [aws:sns:Topic#archivePolicy, aws:index:SnsTopic#archivePolicy]
    when: >-
      shorter(parse(new).?MessageRetentionPeriod.orValue(0), parse(old).?MessageRetentionPeriod.orValue(0))
    reason: archived messages are deleted
  - resource: [aws:kinesis:Stream#retentionPeriod, aws:index:KinesisStream#retentionPeriod]
    when: "shorter(new == null ? 24 : new, old)"
    reason: older records are deleted
  - resource: [aws:kinesis:VideoStream#dataRetentionInHours, aws:index:KinesisVideoStream#dataRetentionInHours]
    when: &fewer "shorter(new == null ? 0 : new, old)"
    reason: older video is deleted
  - resource: [aws:cloudtrail:EventDataStore#retentionPeriod, aws:index:CloudtrailEventDataStore#retentionPeriod]
    when: "shorter(new == null ? 2555 : new, old)"
    reason: older events are deleted
  - resource: [
      aws:elasticache:Cluster#snapshotRetentionLimit, aws:index:ElasticacheCluster#snapshotRetentionLimit,
      aws:elasticache:ReplicationGroup#snapshotRetentionLimit,
      aws:index:ElasticacheReplicationGroup#snapshotRetentionLimit,
      aws:fsx:OntapFileSystem#automaticBackupRetentionDays, aws:index:FsxOntapFileSystem#automaticBackupRetentionDays,
      aws:fsx:OpenZfsFileSystem#automaticBackupRetentionDays,
      aws:index:FsxOpenzfsFileSystem#automaticBackupRetentionDays,
    ]
    when: *fewer
    reason: *backups
  - resource: [
      aws:docdb:Cluster#backupRetentionPeriod, aws:index:DocdbCluster#backupRetentionPeriod,
      aws:neptune:Cluster#backupRetentionPeriod, aws:index:NeptuneCluster#backupRetentionPeriod,
      aws:redshift:Cluster#automatedSnapshotRetentionPeriod, aws:index:RedshiftCluster#automatedSnapshotRetentionPeriod,
    ]
    when: "shorter(new == null ? 1 : new, old)"
    reason: *backups
  - resource: [
      aws:fsx:WindowsFileSystem#automaticBackupRetentionDays,
      aws:index:FsxWindowsFileSystem#automaticBackupRetentionDays,
    ]
    when: "shorter(new == null ? 7 : new, old)"
    reason: *backups

  # Backups that are turned off are not kept.
  - resource: [
      aws:dynamodb:Table#pointInTimeRecovery.enabled, aws:index:DynamodbTable#pointInTimeRecovery.enabled,
      aws:lightsail:Database#backupRetentionEnabled, aws:index:LightsailDatabase#backupRetentionEnabled,
      aws:keyspaces:Table#pointInTimeRecovery.status, aws:index:KeyspacesTable#pointInTimeRecovery.status,
    ]
    when: old in [true, 'ENABLED'] && new in [false, 'DISABLED']
    reason: its backups are deleted
  - resource: [aws:dynamodb:TableReplica#pointInTimeRecovery, aws:index:DynamodbTableReplica#pointInTimeRecovery]
    when: old == true && new != true
    reason: its backups are deleted

  # [api] UpdateTimeToLive also applies to the items that are there, and UpdateTable deletes an index that is left out.
  - resource: [aws:dynamodb:Table#ttl, aws:index:DynamodbTable#ttl]
    when: >-
      new.?enabled.orValue(false) == true && (old.?enabled.orValue(false) != true || old.?attributeName != new.?attributeName)
    reason: items whose time has passed are deleted
  - resource: [aws:dynamodb:Table#globalSecondaryIndexes, aws:index:DynamodbTable#globalSecondaryIndices]
    when: old != null && old.exists(was, new == null || !new.exists(now, now.?name == was.?name))
    reason: an index is deleted

  # Memcached has no replicas, and does not move keys. Redis does when it loses a shard.
  - resource: [aws:elasticache:Cluster#numCacheNodes, aws:index:ElasticacheCluster#numCacheNodes]
    when: shorter(new, old)
    reason: the keys on the nodes that go are lost
  # The provider stops the instance to apply these. The pattern has the families with local disks.
  - resource: [
      aws:ec2:Instance#instanceType, aws:index:Instance#instanceType,
      aws:ec2:Instance#userData, aws:index:Instance#userData,
      aws:ec2:Instance#userDataBase64, aws:index:Instance#userDataBase64,
    ]
    when: >-
      cel.bind(size, olds.?instanceType.orValue(null),
      size != null && size.matches('^(i[ms]?[0-9]|d[0-9]|h1|[a-z]+[0-9]+[a-z]*d[a-z]*[.])'))
    reason: stopping the instance erases its instance store
  - resource: [
      aws:kinesisanalyticsv2:Application#applicationConfiguration.runConfiguration.applicationRestoreConfiguration.applicationRestoreType,
      aws:index:Kinesisanalyticsv2Application#applicationConfiguration.runConfiguration.applicationRestoreConfiguration.applicationRestoreType,
    ]
    when: new == 'SKIP_RESTORE_FROM_SNAPSHOT'
    reason: the application restarts without its state

  # Kafka's topic settings. One that is not set is taken to have Kafka's own default, and -1 is no limit.
  - resource: [aws:msk:Topic#configs, aws:index:MskTopic#configs]
    when: >-
      cel.bind(topics, [old, new].map(config, parse(config)).map(config, {
        'ms': config[?'retention.ms'].orValue(604800000), 'bytes': config[?'retention.bytes'].orValue(-1),
        'policy': '%s'.format([config[?'cleanup.policy'].orValue('delete')])}),
      cel.bind(was, topics[0], cel.bind(now, topics[1],
        ['delete', 'compact'].exists(way, now.policy.contains(way) && !was.policy.contains(way)) ||
        now.policy.contains('delete') && ['ms', 'bytes'].exists(limit,
          shorter(-1, now[limit]) && (shorter(was[limit], 0) || shorter(now[limit], was[limit]))))))
    reason: older messages are deleted

  # A rule that expires something is harmless if an old rule already expired all of that, and no later. A block is a
  # list of one in BucketV2, and in the terraform-provider plugin's S3BucketLifecycleConfiguration.
  - resource: [
      aws:s3:BucketLifecycleConfiguration#rules, aws:index:S3BucketLifecycleConfiguration#rules,
      aws:s3:BucketLifecycleConfigurationV2#rules,
      aws:s3:Bucket#lifecycleRules, aws:index:S3Bucket#lifecycleRules,
      aws:s3:BucketV2#lifecycleRules,
      aws:s3control:BucketLifecycleConfiguration#rules, aws:index:S3controlBucketLifecycleConfiguration#rules,
    ]
    when: >-
      cel.bind(sides, [old, new].map(rules, (rules == null ? [] : rules)
        .filter(r, r.?status.orValue('') != 'Disabled' && r.?enabled.orValue(true) != false).map(r,
        cel.bind(one, r.?filters[?0].or(r.?filter).orValue(null), cel.bind(all, one.?ands[?0].or(one.?and).orValue(null),
        cel.bind(current, r.?expirations[?0].or(r.?expiration).orValue(null),
        cel.bind(past, r.?noncurrentVersionExpirations[?0].or(r.?noncurrentVersionExpiration).orValue(null), {
          'prefix': [?r.?prefix, ?one.?prefix, ?all.?prefix].filter(p, p != null && p != '')[?0].orValue(''),
          'tags': [?r.?tags, ?one.?tags, ?one.?tag, ?all.?tags].map(t, type(t) == list ? t[?0].orValue(dyn(null)) : t)
            .filter(t, t != null && size(t) > 0)[?0].orValue({}),
          'above': [?one.?objectSizeGreaterThan, ?all.?objectSizeGreaterThan].filter(n, shorter(0, n))[?0].orValue(0),
          'below': [?one.?objectSizeLessThan, ?all.?objectSizeLessThan].filter(n, shorter(0, n))[?0].orValue(1e18),
          'days': current.?days.orValue(0),
          'date': '%s'.format([current.?date.orValue('')]).split('T')[0].replace('-', ''),
          'versionDays': past.?noncurrentDays.or(past.?days).orValue(0),
          'versions': [?past.?newerNoncurrentVersions].filter(n, n != null)[?0].orValue(0)})))))),
      sides[1].exists(now, ['days', 'date', 'versionDays'].exists(limit, shorter(0, now[limit]) && !sides[0].exists(was,
        shorter(0, was[limit]) && !shorter(now[limit], was[limit]) &&
        (limit != 'versionDays' || !shorter(now.versions, was.versions)) &&
        now.prefix.startsWith(was.prefix) && !shorter(now.above, was.above) && !shorter(was.below, now.below) &&
        was.tags.all(key, was.tags[?key] == now.tags[?key])))))
    reason: more objects expire, or they expire sooner
  - resource: [aws:ecr:LifecyclePolicy#policy, aws:index:EcrLifecyclePolicy#policy]
    when: >-
      cel.bind(sides, [old, new].map(policy, parse(policy).?rules.orValue(null)).map(rules, (rules == null ? [] : rules)
        .filter(r, r.?action.?type.orValue('') != 'transition').map(r, r.?selection.orValue(null))),
      sides[1].exists(now, !sides[0].exists(was,
        was.?countType == now.?countType && !shorter(now.?countNumber.orValue(0), was.?countNumber.orValue(0)) &&
        (was.?tagStatus.orValue('') == 'any' ||
          ['tagStatus', 'tagPrefixList', 'tagPatternList'].all(key, was[?key] == now[?key])))))
    reason: more images expire, or they expire sooner
  - resource: [aws:opensearch:ServerlessLifecyclePolicy#policy, aws:index:OpensearchserverlessLifecyclePolicy#policy]
    when: >-
      cel.bind(sides, [old, new].map(policy, parse(policy).?Rules.orValue([]).filter(r, has(r.MinIndexRetention))),
      sides[1].exists(now, now.Resource.exists(index, !sides[0].exists(was,
        index in was.Resource && !shorter(now.MinIndexRetention, was.MinIndexRetention)))))
    reason: older documents are deleted

  # CloudFormation deletes an entry that leaves the template or whose condition turns false, unless the old template
  # retains it. It also deletes the old half of a replacement, which only UpdateReplacePolicy prevents. A template at a
  # new URL cannot be read, so every entry may have left it. `changed` has the parameters that get another value.
  - resource: [
      aws:cloudformation:Stack#templateBody, aws:index:CloudformationStack#templateBody,
      aws:cloudformation:Stack#templateUrl, aws:index:CloudformationStack#templateUrl,
      aws:cloudformation:Stack#parameters, aws:index:CloudformationStack#parameters,
      aws:cloudformation:StackSet#templateBody, aws:index:CloudformationStackSet#templateBody,
      aws:cloudformation:StackSet#templateUrl, aws:index:CloudformationStackSet#templateUrl,
      aws:cloudformation:StackSet#parameters, aws:index:CloudformationStackSet#parameters,
    ]
    when: >-
      cel.bind(was, parse(olds.?templateBody.orValue(null)),
      cel.bind(body, parse(news.?templateBody.orValue(null)),
      cel.bind(moved, body == null && news.?templateUrl.orValue('') != olds.?templateUrl.orValue(''),
      cel.bind(now, body != null || moved ? body : was,
      cel.bind(changed, was.?Parameters.orValue({}).filter(p,
        cel.bind(both, [[olds.?parameters.orValue(null), was], [news.?parameters.orValue(null), now]].map(side, cel.bind(given, side[0],
          '%s'.format([(type(given) == list ? given.filter(g, g.?parameterKey.orValue('') == p)[?0].?parameterValue : given[?p])
            .orValue(side[1].?Parameters[?p].?Default.orValue(''))]))),
        both[0] != both[1])).map(p, '\\b' + p + '\\b'),
      was == null ? moved || body != null && !(olds.?templateUrl.orValue('') in [null, '']) : was.?Resources.orValue({}).exists(id,
        cel.bind(a, was.Resources[id], cel.bind(b, now.?Resources[?id].orValue(dyn(null)),
        type(a) == map && cel.bind(kind, a.?Type.orValue('').split('::'),
        size(kind) == 3 && holdsData('aws-native:' + kind[1] + ':' + kind[2]) && (
          !(a.?DeletionPolicy.orValue('') in ['Retain', 'RetainExceptOnCreate']) && (
            b.?Type != a.?Type || b.?Condition.hasValue() && (b.?Condition != a.?Condition ||
            cel.bind(own, '%s'.format([was.?Conditions[?b.Condition].orValue('')]),
              was.?Conditions.orValue({}).exists(c, (c == b.Condition || was.Conditions.exists(d, own.matches('\\b' + d + '\\b'))) &&
                (was.Conditions[?c] != now.?Conditions[?c] || changed.exists(p, '%s'.format([was.Conditions[c]]).matches(p))))))) ||
          b.?Type == a.?Type && b.?UpdateReplacePolicy.orValue('') != 'Retain' &&
          (kind[2] == 'UserPool' ? [] : [kind[2] + 'Name', kind[2] + 'Identifier', kind[2] + 'Id', 'Name', 'TableName',
            'BucketName', 'ClusterName', 'DatabaseName', 'DBName', 'KeySchema', 'FifoQueue', 'StorageEncrypted', 'ImageId',
            'TemplateURL']).exists(key,
            cel.bind(both, [a, b].map(r, '%s'.format([r.?Properties[?key].orValue('')])
              .replace('Ref: ', '').replace('Fn::Sub: ', '').replace('{', '').replace('}', '')),
            both[0] != both[1] || changed.exists(p, both[0].matches(p)))) ||
          b.?Type == a.?Type && [['RetentionInDays', 1e9], ['MessageRetentionPeriod', 345600], ['RetentionPeriodHours', 24],
            ['BackupRetentionPeriod', 1]].exists(limit,
            shorter(b.?Properties[?limit[0]].orValue(limit[1]), a.?Properties[?limit[0]].orValue(limit[1])))))))))))))
    reason: CloudFormation may delete a resource that holds data, or some of that data
  # With no value, these stay as they are.
  - resource: [
      aws:cloudformation:StackInstances#accounts, aws:index:CloudformationStackInstances#accounts,
      aws:cloudformation:StackInstances#regions, aws:index:CloudformationStackInstances#regions,
      aws:cloudformation:StackInstances#deploymentTargets.accounts,
      aws:index:CloudformationStackInstances#deploymentTargets.accounts,
      aws:cloudformation:StackInstances#deploymentTargets.organizationalUnitIds,
      aws:index:CloudformationStackInstances#deploymentTargets.organizationalUnitIds,
    ]
    when: old != null && new != null && old.exists(place, !(place in new)) && news.?retainStacks.orValue(false) != true
    reason: the stacks in an account or region are deleted
