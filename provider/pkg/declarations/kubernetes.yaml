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
      olds.?metadata.?managedFields.orValue([]).exists(writer, !writer.manager.startsWith('pulumi-') &&
      ['f:data', 'f:binaryData'].exists(field, writer.?fieldsV1[?field].orValue({}).exists(key, key != '.' &&
      !['data', 'stringData', 'binaryData'].exists(own, key.substring(2) in news[?own].orValue({})))))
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
