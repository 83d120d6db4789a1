# What Holdfast knows about pulumi-google-native. A token without a version stands for every version of its API.
#
# Source: the inputs in the Python SDK of pulumi-google-native 0.32.0. gcp.yaml has the same services.

# What an update deletes. A setting that only applies to what is written later is left out.
destructive:
  # With no value or 0, these keep everything for ever.
  - resource: [
      google-native:bigquery:Table#timePartitioning.expirationMs,
      google-native:pubsublite:Topic#retentionConfig.period,
    ]
    when: &limited shorter(0, new) && (!shorter(0, old) || shorter(new, old))
    reason: older data is deleted
  - resource: [
      google-native:bigquery:Table#expirationTime, google-native:secretmanager:Secret#ttl,
      google-native:gkebackup:Backup#retainDays, google-native:dataproc:Cluster#config.lifecycleConfig.idleDeleteTtl,
    ]
    when: *limited
    reason: &expires it is deleted when that time is up
  - resource: [
      google-native:secretmanager:Secret#expireTime, google-native:bigtableadmin:Backup#expireTime,
      google-native:spanner:Backup#expireTime, google-native:dataproc:Cluster#config.lifecycleConfig.autoDeleteTime,
    ]
    when: "!(new in [null, '']) && (old in [null, ''] || new < old)"
    reason: *expires

  # No default is known to be shorter than a value that these had.
  - resource: [
      google-native:bigquery:Dataset#maxTimeTravelHours,
      google-native:bigtableadmin:Table#changeStreamConfig.retentionPeriod,
      google-native:logging:*Bucket#retentionDays, google-native:pubsublite:Topic#retentionConfig.perPartitionBytes,
      google-native:aiplatform:EntityType#offlineStorageTtlDays,
      google-native:aiplatform:Featurestore#onlineStorageTtlDays,
      google-native:pubsub:Subscription#expirationPolicy.ttl,
    ]
    when: shorter(new, old)
    reason: older data is deleted
  - resource: [
      google-native:sqladmin:Instance#settings.backupConfiguration.backupRetentionSettings.retainedBackups,
      google-native:sqladmin:Instance#settings.backupConfiguration.transactionLogRetentionDays,
      google-native:alloydb:Cluster#automatedBackupPolicy.quantityBasedRetention.count,
      google-native:alloydb:Cluster#continuousBackupConfig.recoveryWindowDays,
    ]
    when: shorter(new, old)
    reason: older backups are deleted

  # With no value, these go back to a default.
  - resource: google-native:pubsub:Subscription#messageRetentionDuration
    when: "shorter(new == null ? '7d' : new, old in [null, ''] ? '7d' : old)"
    reason: older messages are deleted
  - resource: google-native:pubsub:Topic#messageRetentionDuration
    when: "shorter(new in [null, ''] ? 0 : new, old)"
    reason: older messages are deleted
  - resource: google-native:pubsub:Subscription#retainAckedMessages
    when: old == true && new != true
    reason: acknowledged messages are deleted

  # A rule that deletes something is harmless if an old rule already deleted all of that, and no later.
  - resource: google-native:storage:Bucket#lifecycle.rule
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
