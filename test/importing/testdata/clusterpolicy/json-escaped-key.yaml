apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-escaped-key
spec:
  rules:
    - name: json-escaped-key
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        foreach:
          - list: keys(request.object.metadata.labels)
            patchesJson6902: |-
              - op: add
                path: /metadata/annotations/{{ replace_all(element, '/', '~1') }}
                value: seen
