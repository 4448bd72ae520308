apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-add-whole-map
spec:
  rules:
    - name: json-add-whole-map
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/securityContext
            value:
              fsGroup: 2000
              runAsUser: 1000
