# Tells a Pod the zone of its Node, which is known only once it is scheduled. The API server
# copies the Binding's annotations to the Pod before any container starts, so the downward
# API can pass the zone on. The chart needs Node in lookups.kinds.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: node-zone
spec:
  match:
    kinds: [Pod]
    subresources: [binding]
  variables:
    - name: node
      lookup:
        kind: Node
        name:
          $cel: object.target.name
  steps:
    - set:
        metadata:
          annotations:
            example.com/zone:
              $cel: variables.node.metadata.?labels[?'topology.kubernetes.io/zone']
