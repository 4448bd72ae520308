apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-ports
spec:
  rules:
    - name: foreach-ports
      match:
        any:
          - resources:
              kinds: [Service]
      mutate:
        foreach:
          - list: request.object.spec.ports
            preconditions:
              all:
                - key: "{{ element.port }}"
                  operator: AnyIn
                  value: [80, 443]
            patchesJson6902: |-
              - op: add
                path: /spec/ports/{{ elementIndex }}/appProtocol
                value: "{{ element.name }}"
