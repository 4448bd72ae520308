apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-element-index
spec:
  rules:
    - name: foreach-element-index
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers
            patchesJson6902: |-
              - op: add
                path: /spec/containers/{{ elementIndex }}/workingDir
                value: /srv/{{ element.name }}
