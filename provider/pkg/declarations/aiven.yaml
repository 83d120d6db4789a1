# What Holdfast knows about terraform-provider-aiven.
#
# Source: the inputs in the Python SDK of pulumi-aiven 6.62.0.

# What is in a service names its project and that service.
takesAlong:
  - {resource: aiven:index:Kafka, contains: "aiven:index:Kafka*", where: &service {serviceName: serviceName, project: project}}
  - {resource: aiven:index:Pg, contains: "aiven:index:Pg*", where: *service}
  - {resource: aiven:index:MySql, contains: "aiven:index:Mysql*", where: *service}
  - {resource: aiven:index:Clickhouse, contains: "aiven:index:Clickhouse*", where: *service}

destructive:
  # -1 is no limit. With no value, these stay as they are.
  - resource: [aiven:index:KafkaTopic#config.retentionMs, aiven:index:KafkaTopic#config.retentionBytes]
    when: shorter(-1, new) && (shorter(old, 0) || shorter(new, old))
    reason: older messages are deleted
  - resource: aiven:index:KafkaTopic#config.cleanupPolicy
    when: "new != null && ['delete', 'compact'].exists(way, new.contains(way) && !(old in [null, ''] ? 'delete' : old).contains(way))"
    reason: older messages are deleted
