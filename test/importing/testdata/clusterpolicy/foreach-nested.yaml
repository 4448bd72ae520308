# Kyverno generates a rule for workloads too, which deletes their whole template.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-nested
spec:
  rules:
    - name: foreach-nested
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers
            foreach:
              - list: element.volumeMounts || `[]`
                preconditions:
                  all:
                    - key: "{{ element1.mountPath }}"
                      operator: Equals
                      value: /etc/*
                patchesJson6902: |-
                  - op: add
                    path: /spec/containers/{{ elementIndex0 }}/volumeMounts/{{ elementIndex1 }}/readOnly
                    value: true
