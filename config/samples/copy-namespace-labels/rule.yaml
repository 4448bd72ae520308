# Copies the namespace's team and cost-center labels onto each Deployment.
# A label that the namespace lacks is an empty optional, which writes nothing.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: copy-namespace-labels
spec:
  match:
    kinds: [Deployment]
  steps:
    - set:
        metadata:
          labels:
            team:
              $cel: namespaceObject.metadata.?labels[?'team']
            cost-center:
              $cel: namespaceObject.metadata.?labels[?'cost-center']
