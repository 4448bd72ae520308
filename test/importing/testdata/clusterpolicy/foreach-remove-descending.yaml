apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-remove-descending
spec:
  rules:
    - name: foreach-remove-descending
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.tolerations[]
            order: Descending
            preconditions:
              any:
                - key: "{{ element.key || '' }}"
                  operator: AnyIn
                  value: [dedicated, pool]
            patchesJson6902: |-
              - op: remove
                path: /spec/tolerations/{{ elementIndex }}
