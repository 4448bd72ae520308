apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-insert-first
spec:
  rules:
    - name: json-insert-first
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/initContainers/0
            value: {name: first-of-all, image: "busybox:1.36"}
