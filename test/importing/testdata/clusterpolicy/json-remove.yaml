apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-remove
spec:
  rules:
    - name: json-remove
      match:
        any:
          - resources:
              kinds: [Pod, ConfigMap]
      mutate:
        patchesJson6902: |-
          [
            {"op": "remove", "path": "/metadata/annotations/prometheus.io~1scrape"},
            {"op": "remove", "path": "/metadata/labels/tier"}
          ]
