# Enrols namespaces in Istio's ambient mode. For sidecars, make the label
# istio-injection: enabled instead; a namespace should not have both.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: istio-namespaces
spec:
  match:
    kinds: [Namespace]
    excludeNamespaces: [kube-*, istio-*]
  steps:
    - set:
        metadata:
          labels:
            istio.io/dataplane-mode: ambient
