# Gives every object in a namespace the namespace's cost-center label, so that a cost
# report can group by it. The wildcard covers custom kinds too, as their CRDs arrive.
# The selector leaves out the namespaces with no such label, and objects in no namespace.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: cost-label
spec:
  match:
    kinds: ["*"]
    # kubegraft never needs to see a Secret for this.
    excludeKinds: [Secret]
    namespaceSelector:
      matchExpressions:
        - {key: cost-center, operator: Exists}
  steps:
    - set:
        metadata:
          labels:
            cost-center:
              $cel: namespaceObject.metadata.labels['cost-center']
