# The names are read before the volumes go, so the mounts go too.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: context-read-once
  annotations:
    pod-policies.kyverno.io/autogen-controllers: none
spec:
  rules:
    - name: context-read-once
      match:
        any:
          - resources:
              kinds: [Pod]
      context:
        - name: unwanted
          variable:
            jmesPath: request.object.spec.volumes[?hostPath || secret].name || `[]`
      mutate:
        foreach:
          - list: request.object.spec.containers
            foreach:
              - list: element.volumeMounts || `[]`
                order: Descending
                preconditions:
                  all:
                    - {key: "{{ element1.name }}", operator: AnyIn, value: "{{ unwanted }}"}
                patchesJson6902: |-
                  - op: remove
                    path: /spec/containers/{{ elementIndex0 }}/volumeMounts/{{ elementIndex1 }}
          - list: request.object.spec.volumes[]
            order: Descending
            preconditions:
              all:
                - {key: "{{ element.name }}", operator: AnyIn, value: "{{ unwanted }}"}
            patchesJson6902: |-
              - op: remove
                path: /spec/volumes/{{ elementIndex }}
