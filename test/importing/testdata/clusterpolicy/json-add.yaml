apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-add
spec:
  rules:
    - name: json-add
      match:
        any:
          - resources:
              kinds: [Pod, Service]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /metadata/labels/app.kubernetes.io~1managed-by
            value: platform
          - op: add
            path: /metadata/annotations/owner
            value: "ops~team"
