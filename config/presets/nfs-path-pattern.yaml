# Name the directories of nfs-subdir-external-provisioner after their claims.
#
# Switch it on by name, and the pattern never passes through Fleet's templating.
# The chart's labels identify its class where the provisioner does not: a long
# release name cuts that short, and provisionerName replaces it.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: nfs-path-pattern
spec:
  match:
    kinds: [StorageClass]
    when: >-
      [object.?provisioner, object.?metadata.?labels.?app, object.?metadata.?labels.?chart]
      .exists(name, name.orValue('').contains('nfs-subdir-external-provisioner'))
  steps:
    - default:
        parameters:
          pathPattern: ${.PVC.namespace}/${.PVC.name}
