apiVersion: kyverno.io/v1
kind: Policy
metadata:
  name: namespaced-policy
  namespace: shop
spec:
  rules:
    - name: namespaced-policy
      match:
        any:
          - resources:
              kinds: [Pod, ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
