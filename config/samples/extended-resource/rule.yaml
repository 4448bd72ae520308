# Advertises as many dongles as a Node's label says, whenever its status is written.
# The kubelet then makes them allocatable.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: extended-resource
spec:
  match:
    kinds: [Node]
    subresources: [status]
    objectSelector:
      matchExpressions:
        - {key: example.com/dongles, operator: Exists}
  steps:
    - set:
        status:
          capacity:
            example.com/dongle:
              $cel: object.metadata.labels['example.com/dongles']
