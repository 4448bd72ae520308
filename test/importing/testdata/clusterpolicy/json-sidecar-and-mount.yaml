apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-sidecar-and-mount
spec:
  rules:
    - name: json-sidecar-and-mount
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchesJson6902: |-
          - {op: add, path: /spec/containers/-, value: {name: shipper, image: "corp.example/shipper:1"}}
          - {op: add, path: /spec/volumes/-, value: {name: spool, emptyDir: {}}}
          - {op: add, path: /spec/containers/0/volumeMounts/-, value: {name: spool, mountPath: /spool}}
