# What Holdfast knows about terraform-provider-kafka.
#
# Source: the inputs in the Python SDK of pulumi-kafka 3.13.3.
destructive:
  # Kafka's topic settings. One that is not set is taken to have Kafka's own default, and -1 is no limit.
  - resource: kafka:index:Topic#config
    when: >-
      cel.bind(topics, [old, new].map(config, parse(config)).map(config, {
        'ms': config[?'retention.ms'].orValue(604800000), 'bytes': config[?'retention.bytes'].orValue(-1),
        'policy': '%s'.format([config[?'cleanup.policy'].orValue('delete')])}),
      cel.bind(was, topics[0], cel.bind(now, topics[1],
        ['delete', 'compact'].exists(way, now.policy.contains(way) && !was.policy.contains(way)) ||
        now.policy.contains('delete') && ['ms', 'bytes'].exists(limit,
          shorter(-1, now[limit]) && (shorter(was[limit], 0) || shorter(now[limit], was[limit]))))))
    reason: older messages are deleted
