differs: {oneDockerHub: []}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: images-conditions
spec:
  rules:
    - name: latest
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: latest
            operator: AnyIn
            value: "{{ images.containers.*.tag }}"
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              latest: "true"
    - name: outside
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ images.containers.*.registry }}"
            operator: AnyNotIn
            value: [docker.io, "*.example.com"]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              outside: "true"
    - name: web-server
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ images.containers.*.name }}"
            operator: AnyIn
            value: [nginx]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              web-server: "true"
