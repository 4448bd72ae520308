# Name the directories of nfs-subdir-external-provisioner after their claims.
#
# Switch it on by name, and the pattern never passes through Fleet's templating.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: nfs-path-pattern
spec:
  match:
    kinds: [StorageClass]
    when: object.?provisioner.orValue('').contains('nfs-subdir-external-provisioner')
  steps:
    - default:
        parameters:
          pathPattern: ${.PVC.namespace}/${.PVC.name}
