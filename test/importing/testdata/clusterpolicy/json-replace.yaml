apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-replace
spec:
  rules:
    - name: json-replace
      match:
        any:
          - resources:
              kinds: [Deployment]
      mutate:
        patchesJson6902: |-
          - op: replace
            path: /spec/replicas
            value: 2
