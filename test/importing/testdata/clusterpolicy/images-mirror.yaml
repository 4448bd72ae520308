differs: {keepsOrder: [containers], oneDockerHub: []}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: images-mirror
spec:
  rules:
    - name: images-mirror
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers
            preconditions:
              all:
                - key: '{{ images.containers."{{ element.name }}".registry }}'
                  operator: AnyIn
                  value: [docker.io, quay.io]
            patchStrategicMerge:
              spec:
                containers:
                  - name: "{{ element.name }}"
                    image: 'mirror.example.com/{{ images.containers."{{ element.name }}".path }}:{{ images.containers."{{ element.name }}".tag }}'
