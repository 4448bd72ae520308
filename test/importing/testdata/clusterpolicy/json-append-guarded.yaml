apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-append-guarded
spec:
  rules:
    - name: json-append-guarded
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: dedicated
            operator: AnyNotIn
            value: "{{ request.object.spec.tolerations[].key || `[]` }}"
      mutate:
        patchesJson6902: |-
          - op: add
            path: /spec/tolerations/-
            value: {key: dedicated, operator: Exists}
