apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-index
spec:
  rules:
    - name: json-index
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/containers/0/imagePullPolicy
            value: Always
          - op: remove
            path: /spec/containers/0/securityContext/privileged
