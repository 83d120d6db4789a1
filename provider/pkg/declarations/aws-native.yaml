# What Holdfast knows about pulumi-aws-native, which calls AWS's Cloud Control API.
#
# Source: the types and the inputs' descriptions in the Python SDK of pulumi-aws-native 1.84.0.
#
# There is no `identity`. The SDK asks the engine itself to replace for a create-only property, and Cloud Control
# rejects a patch of one, so no replacement could be made an update.

# Most IDs are names, which may exist in every region.
chosenIds: ["aws-native:**"]
locators: [pulumi:providers:aws-native#region]
global: ["aws-native:iam:*"]

# An ARN has the account and the region, which an ID that is a name lacks.
uid: ["aws-native:**#arn"]

takesAlong:
  - {resource: aws-native:logs:LogGroup, contains: aws-native:logs:LogStream, where: {logGroupName: logGroupName}}
  - {resource: aws-native:sns:Topic, contains: aws-native:sns:Subscription, where: {topicArn: topicArn}}
  - {resource: aws-native:glue:Database, contains: aws-native:glue:Table, where: {id: databaseName}}
  - {resource: aws-native:cognito:UserPool, contains: "aws-native:cognito:UserPool*", where: {id: userPoolId}}
  - {resource: aws-native:cassandra:Keyspace, contains: aws-native:cassandra:Table, where: {keyspaceName: keyspaceName}}
  - {resource: "aws-native:msk:*Cluster", contains: aws-native:msk:Topic, where: {arn: clusterArn}}
  # A server holds all that is managed through a provider which has its address, or is configured from it.
  - {resource: aws-native:rds:DbInstance, contains: pulumi:providers:postgresql, where: {endpoint.address: host}}
  - {resource: aws-native:rds:DbCluster, contains: pulumi:providers:postgresql, where: {endpoint.address: host}}
  - {resource: aws-native:rds:DbInstance, contains: "pulumi:providers:*sql*"}
  - {resource: aws-native:rds:DbCluster, contains: "pulumi:providers:*sql*"}
  - {resource: aws-native:eks:Cluster, contains: pulumi:providers:kubernetes}

# What an update deletes. A setting that only applies to what is written later is left out.
destructive:
  # With no value, 0 or -1, these keep everything for ever.
  - resource: [
      aws-native:logs:LogGroup#retentionInDays, aws-native:events:Archive#retentionDays,
      aws-native:securitylake:DataLake#lifecycleConfiguration.expiration.days,
      aws-native:iotanalytics:Channel#retentionPeriod.numberOfDays,
      aws-native:iotanalytics:Datastore#retentionPeriod.numberOfDays,
      aws-native:s3:Bucket#metadataConfiguration.journalTableConfiguration.recordExpiration.days,
    ]
    when: &limited shorter(0, new) && (!shorter(0, old) || shorter(new, old))
    reason: older events are deleted
  - resource: [
      aws-native:redshift:Snapshot#manualSnapshotRetentionPeriod,
      aws-native:redshiftserverless:Snapshot#retentionPeriod,
    ]
    when: *limited
    reason: the snapshot expires sooner

  # No default is known to be shorter than a value that these had.
  - resource: [
      aws-native:aps:Workspace#workspaceConfiguration.retentionPeriodInDays,
      aws-native:bedrockagentcore:Memory#eventExpiryDuration, aws-native:cloudtrail:EventDataStore#retentionPeriod,
      aws-native:customerprofiles:Domain#defaultExpirationDays, aws-native:customerprofiles:ObjectType#expirationDays,
      aws-native:timestream:Table#retentionProperties.magneticStoreRetentionPeriodInDays,
      aws-native:kinesisvideo:Stream#dataRetentionInHours, aws-native:rds:DbCluster#performanceInsightsRetentionPeriod,
      aws-native:rds:DbInstance#performanceInsightsRetentionPeriod,
    ]
    when: shorter(new, old)
    reason: older records are deleted
  - resource: [
      aws-native:docdbelastic:Cluster#backupRetentionPeriod, aws-native:cloudhsm:Cluster#backupRetentionPolicy.value,
      aws-native:elasticache:*#snapshotRetentionLimit, aws-native:memorydb:Cluster#snapshotRetentionLimit,
      aws-native:opsworkscm:Server#backupRetentionCount,
      aws-native:rds:DbInstance#automaticBackupReplicationRetentionPeriod,
      aws-native:redshift:Cluster#snapshotCopyRetentionPeriod,
      aws-native:dynamodb:Table#pointInTimeRecoverySpecification.recoveryPeriodInDays,
      "aws-native:dynamodb:GlobalTable#replicas[*].pointInTimeRecoverySpecification.recoveryPeriodInDays",
      "aws-native:dlm:LifecyclePolicy#policyDetails.schedules[*].retainRule.count",
    ]
    when: shorter(new, old)
    reason: older backups are deleted
  - resource: [
      aws-native:s3tables:Table#snapshotManagement.maxSnapshotAgeHours,
      aws-native:s3tables:Table#snapshotManagement.minSnapshotsToKeep,
    ]
    when: shorter(new, old)
    reason: older snapshots of the table are deleted
  - resource: aws-native:ses:MailManagerArchive#retention.retentionPeriod
    when: >-
      cel.bind(periods, 'THREE_MONTHS SIX_MONTHS NINE_MONTHS ONE_YEAR EIGHTEEN_MONTHS TWO_YEARS THIRTY_MONTHS ' +
        'THREE_YEARS FOUR_YEARS FIVE_YEARS SIX_YEARS SEVEN_YEARS EIGHT_YEARS NINE_YEARS TEN_YEARS PERMANENT',
      old != null && new != null && periods.indexOf(new) < periods.indexOf(old))
    reason: older mail is deleted

  # With no value, these go back to a default.
  - resource: aws-native:sqs:Queue#messageRetentionPeriod
    when: "shorter(new == null ? 345600 : new, old == null ? 345600 : old)"
    reason: older messages are deleted
  - resource: aws-native:sns:Topic#archivePolicy
    when: >-
      shorter(parse(new).?MessageRetentionPeriod.orValue(0), parse(old).?MessageRetentionPeriod.orValue(0))
    reason: archived messages are deleted
  - resource: aws-native:kinesis:Stream#retentionPeriodHours
    when: "shorter(new == null ? 24 : new, old)"
    reason: older records are deleted
  - resource: [
      aws-native:rds:DbCluster#backupRetentionPeriod, aws-native:rds:DbInstance#backupRetentionPeriod,
      aws-native:neptune:DbCluster#backupRetentionPeriod, aws-native:redshift:Cluster#automatedSnapshotRetentionPeriod,
    ]
    when: "shorter(new == null ? 1 : new, old)"
    reason: older backups are deleted

  # Backups that are turned off are not kept.
  - resource: [
      aws-native:dynamodb:Table#pointInTimeRecoverySpecification.pointInTimeRecoveryEnabled,
      aws-native:cassandra:Table#pointInTimeRecoveryEnabled,
    ]
    when: old == true && new != true
    reason: its backups are deleted
  - resource: [
      aws-native:lightsail:Database#backupRetention,
      "aws-native:dynamodb:GlobalTable#replicas[*].pointInTimeRecoverySpecification.pointInTimeRecoveryEnabled",
    ]
    when: old == true && new == false
    reason: its backups are deleted

  # DynamoDB also expires the items that are there, and deletes an index that is left out.
  - resource: aws-native:dynamodb:*Table#timeToLiveSpecification
    when: >-
      new.?enabled.orValue(false) == true && (old.?enabled.orValue(false) != true || old.?attributeName != new.?attributeName)
    reason: items whose time has passed are deleted
  - resource: aws-native:dynamodb:*Table#globalSecondaryIndexes
    when: old != null && old.exists(was, new == null || !new.exists(now, now.?indexName == was.?indexName))
    reason: an index is deleted

  # Memcached has no replicas, and does not move keys. Redis does when it loses a shard.
  - resource: aws-native:elasticache:CacheCluster#numCacheNodes
    when: shorter(new, old)
    reason: the keys on the nodes that go are lost
  # The instance is stopped to apply these. The pattern has the families with local disks.
  - resource: [aws-native:ec2:Instance#instanceType, aws-native:ec2:Instance#userData]
    when: >-
      cel.bind(size, olds.?instanceType.orValue(null),
      size != null && size.matches('^(i[ms]?[0-9]|d[0-9]|h1|[a-z]+[0-9]+[a-z]*d[a-z]*[.])'))
    reason: stopping the instance erases its instance store
  - resource: [
      aws-native:kinesisanalyticsv2:Application#runConfiguration.applicationRestoreConfiguration.applicationRestoreType,
    ]
    when: new == 'SKIP_RESTORE_FROM_SNAPSHOT'
    reason: the application restarts without its state

  # Kafka's topic settings. One that is not set is taken to have Kafka's own default, and -1 is no limit.
  - resource: aws-native:msk:Topic#configs
    when: >-
      cel.bind(topics, [old, new].map(config, parse(config)).map(config, {
        'ms': config[?'retention.ms'].orValue(604800000), 'bytes': config[?'retention.bytes'].orValue(-1),
        'policy': '%s'.format([config[?'cleanup.policy'].orValue('delete')])}),
      cel.bind(was, topics[0], cel.bind(now, topics[1],
        ['delete', 'compact'].exists(way, now.policy.contains(way) && !was.policy.contains(way)) ||
        now.policy.contains('delete') && ['ms', 'bytes'].exists(limit,
          shorter(-1, now[limit]) && (shorter(was[limit], 0) || shorter(now[limit], was[limit]))))))
    reason: older messages are deleted

  # A rule that expires something is harmless if an old rule already expired all of that, and no later.
  - resource: [
      aws-native:s3:Bucket#lifecycleConfiguration.rules,
      aws-native:s3express:DirectoryBucket#lifecycleConfiguration.rules,
      aws-native:s3outposts:Bucket#lifecycleConfiguration.rules,
    ]
    when: >-
      cel.bind(sides, [old, new].map(rules, (rules == null ? [] : rules).filter(r, r.?status.orValue('') != 'Disabled').map(r, {
          'prefix': [?r.?prefix, ?r.?filter.?prefix, ?r.?filter.?andOperator.?prefix].filter(p, p != null).join(),
          'tags': [?r.?tagFilters, ?r.?filter.?andOperator.?tags, [?r.?filter.?tag]].filter(t, t != null)[0],
          'above': r.?objectSizeGreaterThan.orValue(0), 'below': r.?objectSizeLessThan.orValue(1e18),
          'days': r.?expirationInDays.orValue(0),
          'date': '%s'.format([r.?expirationDate.orValue('')]).split('T')[0].replace('-', ''),
          'versionDays': r.?noncurrentVersionExpiration.?noncurrentDays.orValue(r.?noncurrentVersionExpirationInDays.orValue(0)),
          'versions': r.?noncurrentVersionExpiration.?newerNoncurrentVersions.orValue(0)})),
      sides[1].exists(now, ['days', 'date', 'versionDays'].exists(limit, shorter(0, now[limit]) && !sides[0].exists(was,
        shorter(0, was[limit]) && !shorter(now[limit], was[limit]) &&
        (limit != 'versionDays' || !shorter(now.versions, was.versions)) &&
        now.prefix.startsWith(was.prefix) && !shorter(now.above, was.above) && !shorter(was.below, now.below) &&
        was.tags.all(tag, tag in now.tags)))))
    reason: more objects expire, or they expire sooner
  - resource: aws-native:ecr:Repository#lifecyclePolicy.lifecyclePolicyText
    when: >-
      cel.bind(sides, [old, new].map(policy, parse(policy).?rules.orValue(null)).map(rules, (rules == null ? [] : rules)
        .filter(r, r.?action.?type.orValue('') != 'transition').map(r, r.?selection.orValue(null))),
      sides[1].exists(now, !sides[0].exists(was,
        was.?countType == now.?countType && !shorter(now.?countNumber.orValue(0), was.?countNumber.orValue(0)) &&
        (was.?tagStatus.orValue('') == 'any' ||
          ['tagStatus', 'tagPrefixList', 'tagPatternList'].all(key, was[?key] == now[?key])))))
    reason: more images expire, or they expire sooner
  - resource: aws-native:opensearchserverless:LifecyclePolicy#policy
    when: >-
      cel.bind(sides, [old, new].map(policy, parse(policy).?Rules.orValue([]).filter(r, has(r.MinIndexRetention))),
      sides[1].exists(now, now.Resource.exists(index, !sides[0].exists(was,
        index in was.Resource && !shorter(now.MinIndexRetention, was.MinIndexRetention)))))
    reason: older documents are deleted

  # CloudFormation deletes an entry that leaves the template or whose condition turns false, unless the old template
  # retains it. It also deletes the old half of a replacement, which only UpdateReplacePolicy prevents. A template at a
  # new URL cannot be read, so every entry may have left it. `changed` has the parameters that get another value.
  - resource: [
      aws-native:cloudformation:Stack#templateBody, aws-native:cloudformation:Stack#templateUrl,
      aws-native:cloudformation:Stack#parameters, aws-native:cloudformation:StackSet#templateBody,
      aws-native:cloudformation:StackSet#templateUrl, aws-native:cloudformation:StackSet#parameters,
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
  - resource: aws-native:cloudformation:StackSet#stackInstancesGroup
    when: >-
      old != null && old.exists(was, [?was.?regions].exists(regions, regions != null && regions.exists(region,
        ['accounts', 'organizationalUnitIds'].exists(key, dyn([?was.?deploymentTargets[?key]]).exists(targets,
          targets != null && targets.exists(target, new == null || !new.exists(now,
            [?now.?regions].exists(all, all != null && region in all) &&
            dyn([?now.?deploymentTargets[?key]]).exists(all, all != null && target in all))))))))
    reason: the stacks in an account or region are deleted
