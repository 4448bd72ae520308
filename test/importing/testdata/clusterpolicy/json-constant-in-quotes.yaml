apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-constant-in-quotes
spec:
  rules:
    - name: json-constant-in-quotes
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      context:
        - name: columns
          variable:
            value: 'a\tb'
      mutate:
        patchesJson6902: |-
          - {op: add, path: /metadata/annotations/double, value: "{{ columns }}"}
          - {op: add, path: /metadata/annotations/single, value: '{{ columns }}'}
