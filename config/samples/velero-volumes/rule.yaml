# Lists a Pod's PersistentVolumeClaim volumes for Velero's file system backup,
# in namespaces labelled backup=true.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: velero-volumes
spec:
  match:
    kinds: [Pod]
    namespaceSelector:
      matchLabels:
        backup: "true"
    when: pod.spec.?volumes.orValue([]).exists(v, has(v.persistentVolumeClaim))
  steps:
    - set:
        metadata:
          annotations:
            backup.velero.io/backup-volumes:
              $cel: pod.spec.volumes.filter(v, has(v.persistentVolumeClaim)).map(v, v.name).join(',')
