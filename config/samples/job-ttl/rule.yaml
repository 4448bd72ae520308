# Deletes a Job an hour after it ends. A Job with an owner is the owner's to clean up.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: job-ttl
spec:
  match:
    kinds: [Job]
    when: object.metadata.?ownerReferences.orValue([]).size() == 0
  steps:
    - default:
        spec:
          ttlSecondsAfterFinished: 3600
