differs: {noDuplicates: [tolerations, imagePullSecrets]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-append
spec:
  rules:
    - name: json-append
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/tolerations/-
            value: {key: dedicated, operator: Exists, effect: NoSchedule}
          - op: add
            path: /spec/imagePullSecrets/-
            value: {name: regcred}
