# What Holdfast knows about pulumi-kubernetes.
#
# Sources, in pulumi/pulumi-kubernetes (v4) under provider/pkg:
#   provider/diff.go (cafe8c4a)          the properties that ask for a replacement
#   await/await.go (ecd723a4)            Update and updateResource
#   provider/helm_release.go (cdd7cc16)  Diff and helmUpdate
# and the answers of kube-apiserver 1.34 to an update.
#
# The provider itself normalizes quantities and the like (clients/unstructured.go).
#
# This list is complete, so identityInId stays off: it would only refuse the many labels and
# selectors that repeat an object's name.
identity:
  # Update takes its client, and so the namespace, from the new inputs. A CRD is written under its
  # new name. Any package counts, since custom resources may come in a package of their own.
  - "*:**#metadata.name"
  - "*:**#metadata.namespace"
  # Update upgrades the release of the new name, in the new namespace.
  - kubernetes:helm.sh/v3:Release#name
  - kubernetes:helm.sh/v3:Release#namespace

uid:
  - "*:**#metadata.uid"
  # A patch owns only the fields of its manager, and its Delete gives those up.
  - "*:**Patch#__fieldManager"

# The successor gets a new name, which restarts the workloads that refer to it. A fix by hand has not.
neverStale:
  - kubernetes:core/v1:ConfigMap#metadata.annotations["pulumi.com/autonamed"]
  - kubernetes:core/v1:ConfigMap#metadata.generateName
  - kubernetes:core/v1:Secret#metadata.annotations["pulumi.com/autonamed"]
  - kubernetes:core/v1:Secret#metadata.generateName

# A provider that only writes manifests has objects of its own in each folder.
locators:
  - pulumi:providers:kubernetes#renderYamlToDirectory

# A namespace takes its objects with it, and a definition those of its kind.
# Source: "Extend the Kubernetes API with CustomResourceDefinitions", in Kubernetes' documentation.
takesAlong:
  # "Garbage Collection", in the same: an object goes with its owner.
  - {resource: "*:**", contains: "*:**", where: {metadata.uid: "metadata.ownerReferences[*].uid"}}
  - {resource: kubernetes:core/v1:Namespace, contains: "*:**", where: {metadata.name: metadata.namespace}}
  - {resource: kubernetes:core/v1:Namespace, contains: kubernetes:helm.sh/v3:Release, where: {metadata.name: namespace}}
  - resource: kubernetes:apiextensions.k8s.io/*:CustomResourceDefinition
    contains: "*:**"
    where: {spec.group: apiVersion, spec.names.kind: kind}

# What the provider replaces for and the API server rejects too. The rest of the provider's list can
# change in place, such as a ConfigMap's data, a Pod's image and a Job's parallelism.
immutable:
  - kubernetes:apps/v1:DaemonSet#spec.selector
  - kubernetes:apps/v1:Deployment#spec.selector
  - kubernetes:apps/v1:StatefulSet#spec.podManagementPolicy
  - kubernetes:apps/v1:StatefulSet#spec.selector
  - kubernetes:apps/v1:StatefulSet#spec.serviceName
  - kubernetes:apps/v1:StatefulSet#spec.volumeClaimTemplates
  # A suspended Job's template may change in what schedules it.
  - kubernetes:batch/v1:Job#spec.selector
  - kubernetes:batch/v1:Job#spec.template.spec.containers[*].args
  - kubernetes:batch/v1:Job#spec.template.spec.containers[*].command
  - kubernetes:batch/v1:Job#spec.template.spec.containers[*].env
  - kubernetes:batch/v1:Job#spec.template.spec.containers[*].image
  - kubernetes:batch/v1:Job#spec.template.spec.restartPolicy
  - kubernetes:batch/v1:Job#spec.template.spec.serviceAccountName
  - kubernetes:batch/v1:Job#spec.template.spec.volumes
  - kubernetes:core/v1:PersistentVolume#spec.csi.driver
  - kubernetes:core/v1:PersistentVolume#spec.csi.volumeHandle
  - kubernetes:core/v1:PersistentVolume#spec.hostPath
  - kubernetes:core/v1:PersistentVolume#spec.local
  - kubernetes:core/v1:PersistentVolume#spec.nfs
  # The class and the volume can be set late, but never changed.
  - kubernetes:core/v1:PersistentVolumeClaim#spec.accessModes
  - kubernetes:core/v1:PersistentVolumeClaim#spec.selector
  - kubernetes:core/v1:PersistentVolumeClaim#spec.storageClassName
  - kubernetes:core/v1:PersistentVolumeClaim#spec.volumeName
  - kubernetes:core/v1:Pod#spec.containers[*].args
  - kubernetes:core/v1:Pod#spec.containers[*].command
  - kubernetes:core/v1:Pod#spec.containers[*].env
  - kubernetes:core/v1:Pod#spec.containers[*].ports
  - kubernetes:core/v1:Pod#spec.containers[*].volumeMounts
  - kubernetes:core/v1:Pod#spec.restartPolicy
  - kubernetes:core/v1:Pod#spec.securityContext
  - kubernetes:core/v1:Pod#spec.serviceAccountName
  - kubernetes:core/v1:Pod#spec.volumes
  - kubernetes:core/v1:ResourceQuota#spec.scopes
  - kubernetes:core/v1:Secret#type
  - kubernetes:core/v1:Service#spec.clusterIP
  - kubernetes:rbac.authorization.k8s.io/v1:*RoleBinding#roleRef
  - kubernetes:storage.k8s.io/v1:StorageClass#parameters
  - kubernetes:storage.k8s.io/v1:StorageClass#provisioner

# The provider replaces when one of these is removed, although the API server would fill it in again.
# The defaults are those of kubernetes/kubernetes, in pkg/apis/{core,apps,batch}/v1/defaults.go.
rules:
  - &default
    resource: kubernetes:core/v1:Secret#type
    when: new == null && old == 'Opaque'
    then: same
    reason: that is the API server's default
  - {<<: *default, resource: "kubernetes:apps/v1:StatefulSet#spec.podManagementPolicy", when: "new == null && old == 'OrderedReady'"}
  - {<<: *default, resource: "kubernetes:apps/v1:StatefulSet#spec.revisionHistoryLimit", when: "new == null && old == 10"}
  - {<<: *default, resource: "kubernetes:apps/v1:StatefulSet#spec.volumeClaimTemplates[*].spec.volumeMode", when: "new == null && old == 'Filesystem'"}
  - {<<: *default, resource: "kubernetes:batch/v1:Job#spec.parallelism", when: "new == null && old == 1"}
  - {<<: *default, resource: "kubernetes:core/v1:Pod#spec.restartPolicy", when: "new == null && old == 'Always'"}
  - {<<: *default, resource: "kubernetes:core/v1:Pod#spec.enableServiceLinks", when: "new == null && old == true"}
  - {<<: *default, resource: "kubernetes:core/v1:Pod#spec.dnsPolicy", when: "new == null && old == 'ClusterFirst'"}
  - {<<: *default, resource: "kubernetes:core/v1:Pod#spec.schedulerName", when: "new == null && old == 'default-scheduler'"}
  - {<<: *default, resource: "kubernetes:core/v1:Pod#spec.terminationGracePeriodSeconds", when: "new == null && old == 30"}
  - {<<: *default, resource: "kubernetes:core/v1:Pod#spec.containers[*].ports[*].protocol", when: "new == null && old == 'TCP'"}
  - {<<: *default, resource: "kubernetes:batch/v1:Job#spec.template.spec.dnsPolicy", when: "new == null && old == 'ClusterFirst'"}
  - {<<: *default, resource: "kubernetes:batch/v1:Job#spec.template.spec.schedulerName", when: "new == null && old == 'default-scheduler'"}
  - {<<: *default, resource: "kubernetes:batch/v1:Job#spec.template.spec.terminationGracePeriodSeconds", when: "new == null && old == 30"}
  - {<<: *default, resource: "kubernetes:batch/v1:Job#spec.template.spec.containers[*].ports[*].protocol", when: "new == null && old == 'TCP'"}

  # A replacement would lose the keys that another writer has added, and an update leaves them. Where no update can
  # work, as for a new type or name, the run stops. Source: "Server-Side Apply", in Kubernetes' documentation.
  - &foreign
    resource: kubernetes:core/v1:Secret#stringData
    when: >-
      cel.bind(fields, ['f:data', 'f:binaryData'],
      cel.bind(writers, olds.?metadata.?managedFields.orValue([]).filter(w, fields.exists(field, w.?fieldsV1[?field].hasValue())),
      writers.exists(w, (size(writers) > 1 || !w.manager.startsWith('pulumi-')) &&
      fields.exists(field, w.fieldsV1[?field].orValue({}).exists(key, key != '.' &&
      !['data', 'stringData', 'binaryData'].exists(own, key.substring(2) in news[?own].orValue({})))))))
    then: update
    reason: it has keys that another writer added, which a replacement would lose
  - {<<: *foreign, resource: "kubernetes:core/v1:Secret#data"}
  - {<<: *foreign, resource: "kubernetes:core/v1:Secret#type"}
  - {<<: *foreign, resource: "kubernetes:core/v1:Secret#metadata.name"}
  - {<<: *foreign, resource: "kubernetes:core/v1:Secret#metadata.namespace"}
  - {<<: *foreign, resource: "kubernetes:core/v1:ConfigMap#data"}
  - {<<: *foreign, resource: "kubernetes:core/v1:ConfigMap#binaryData"}
  - {<<: *foreign, resource: "kubernetes:core/v1:ConfigMap#metadata.name"}
  - {<<: *foreign, resource: "kubernetes:core/v1:ConfigMap#metadata.namespace"}

# What an update deletes. A token without a version stands for every version of its group.
destructive:
  # With whenScaled: Delete, the claims of each ordinal that goes are deleted. Source: "StatefulSets", in Kubernetes'
  # documentation. A count that is left out falls to 1 if the provider had applied one, and otherwise is another's to set.
  - resource: [kubernetes:apps:StatefulSet#spec.replicas, kubernetes:apps:StatefulSet#spec.ordinals.start]
    when: >-
      'Delete' in [?olds.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled,
        ?news.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled] &&
      !(olds.?spec.?volumeClaimTemplates.orValue(null) in [null, []]) &&
      cel.bind(applied,
        parse(olds.?metadata.?annotations[?'kubectl.kubernetes.io/last-applied-configuration'].orValue(dyn(null))).?spec.?replicas.hasValue() ||
        [?olds.?metadata.?managedFields].exists(all, all != null && all.exists(m, m.?operation.orValue('') == 'Apply' &&
          '%s'.format([m.?manager.orValue('')]).startsWith('pulumi-kubernetes') && m.?fieldsV1[?'f:spec'][?'f:replicas'].hasValue())),
      cel.bind(starts, [olds.?spec.?ordinals.?start.orValue(0), news.?spec.?ordinals.?start.orValue(0)].map(n, dyn(n) == null ? 0 : n),
      cel.bind(was, [?olds.?spec.?replicas].filter(n, n != null)[?0].orValue(1),
      cel.bind(now, [?news.?spec.?replicas].filter(n, n != null)[?0].orValue(applied ? 1 : was),
        was > 0 && (starts[1] > starts[0] || starts[1] + now < starts[0] + was)))))
    reason: &claims the volume claims of the replicas that go are deleted
  # A patch leaves alone what it does not set.
  - resource: kubernetes:apps:StatefulSetPatch#spec.replicas
    when: >-
      shorter(new, old) &&
      'Delete' in [?olds.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled,
        ?news.?spec.?persistentVolumeClaimRetentionPolicy.?whenScaled]
    reason: *claims
  # Source: "Persistent Volumes", there.
  - resource: [
      kubernetes:core:PersistentVolume#spec.persistentVolumeReclaimPolicy,
      kubernetes:core:PersistentVolumePatch#spec.persistentVolumeReclaimPolicy,
    ]
    when: new in ['Delete', 'Recycle'] && olds.?status.?phase.orValue('') == 'Released'
    reason: the volume has no claim, so it is erased at once

  # The operators' kinds were not checked against the operators.
  # Kafka's topic settings. One that is not set is taken to have Kafka's own default, and -1 is no limit.
  - resource: "*:kafka.strimzi.io:KafkaTopic#spec.config"
    when: >-
      cel.bind(topics, [old, new].map(config, parse(config)).map(config, {
        'ms': config[?'retention.ms'].orValue(604800000), 'bytes': config[?'retention.bytes'].orValue(-1),
        'policy': '%s'.format([config[?'cleanup.policy'].orValue('delete')])}),
      cel.bind(was, topics[0], cel.bind(now, topics[1],
        ['delete', 'compact'].exists(way, now.policy.contains(way) && !was.policy.contains(way)) ||
        now.policy.contains('delete') && ['ms', 'bytes'].exists(limit,
          shorter(-1, now[limit]) && (shorter(was[limit], 0) || shorter(now[limit], was[limit]))))))
    reason: older messages are deleted
  # With no value, 0 or -1, these keep everything for ever.
  - resource: [
      "*:jetstream.nats.io:Stream#spec.maxAge", "*:jetstream.nats.io:Stream#spec.maxBytes",
      "*:jetstream.nats.io:Stream#spec.maxMsgs", "*:jetstream.nats.io:Stream#spec.maxMsgsPerSubject",
      "*:jetstream.nats.io:KeyValue#spec.ttl", "*:jetstream.nats.io:ObjectStore#spec.ttl",
      "*:loki.grafana.com:LokiStack#spec.limits.global.retention.days",
    ]
    when: shorter(0, new) && (!shorter(0, old) || shorter(new, old))
    reason: older records are deleted
  - resource: "*:jetstream.nats.io:KeyValue#spec.history"
    when: shorter(new, old)
    reason: older values are deleted
  # Prometheus keeps a day, unless it has a limit on size.
  - resource: "*:monitoring.coreos.com:Prometheus#spec.retention"
    when: >-
      shorter(news.?spec.?retention.orValue(news.?spec.?retentionSize.hasValue() ? '999y' : '24h'),
        olds.?spec.?retention.orValue(olds.?spec.?retentionSize.hasValue() ? '999y' : '24h'))
    reason: older samples are deleted
  # A bare number counts months, and the default is one.
  - resource: [
      "*:operator.victoriametrics.com:VMSingle#spec.retentionPeriod",
      "*:operator.victoriametrics.com:VMCluster#spec.retentionPeriod",
    ]
    when: >-
      cel.bind(periods, [old, new].map(p, p == null ? '1' : string(p)).map(p, p.matches('^[0-9.]+M?$') ? p.replace('M', '') + 'mo' : p),
      shorter(periods[1], periods[0]))
    reason: older samples are deleted
  # Here m is a month.
  - resource: "*:postgresql.cnpg.io:Cluster#spec.backup.retentionPolicy"
    when: new != null && (old == null || shorter(new.replace('m', 'mo'), old.replace('m', 'mo'))) && olds.?spec.?backup.hasValue()
    reason: older backups are deleted
  - resource: "*:postgresql.cnpg.io:Database#spec.ensure"
    when: new == 'absent'
    reason: the database is dropped
