# Gives namespaces a Pod Security level, unless they have chosen one.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: pod-security-labels
spec:
  match:
    kinds: [Namespace]
    excludeNamespaces: [kube-*]
  steps:
    - default:
        metadata:
          labels:
            pod-security.kubernetes.io/enforce: baseline
            pod-security.kubernetes.io/warn: restricted
