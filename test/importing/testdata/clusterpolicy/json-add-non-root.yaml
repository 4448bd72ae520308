differs: {noRootThatCannotStart: []}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-add-non-root
spec:
  rules:
    - name: json-add-non-root
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/securityContext
            value:
              runAsNonRoot: true
              runAsUser: 1000
