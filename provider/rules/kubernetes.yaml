# What Holdfast knows about pulumi-kubernetes.
#
# Sources, in pulumi/pulumi-kubernetes (v4) under provider/pkg:
#   provider/diff.go (cafe8c4a)          the properties that ask for a replacement
#   await/await.go (ecd723a4)            Update and updateResource
#   provider/helm_release.go (cdd7cc16)  Diff and helmUpdate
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
