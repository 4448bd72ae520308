# Records who created an object. An update keeps the stored value, so nobody can
# change, drop or add the annotation later. ReplicaSet is left out: the Deployment
# controller copies annotations to it, and would try again for ever.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: created-by
spec:
  match:
    kinds: [Deployment, StatefulSet, DaemonSet, CronJob, Service, ConfigMap]
  steps:
    - remove: ['metadata.annotations["example.com/created-by"]']
    - set:
        metadata:
          annotations:
            example.com/created-by:
              $cel: >-
                request.operation == 'CREATE'
                ? optional.of(request.userInfo.username)
                : oldObject.metadata.?annotations[?'example.com/created-by']
