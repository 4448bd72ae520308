differs: {keepsOrder: [containers, initContainers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-preconditions
spec:
  rules:
    - name: foreach-preconditions
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers
            preconditions:
              all:
                - key: "{{ element.image }}"
                  operator: Equals
                  value: "docker.io/*"
            patchStrategicMerge:
              spec:
                containers:
                  - name: "{{ element.name }}"
                    image: "{{ replace_all(element.image, 'docker.io/', 'mirror.example.com/') }}"
          - list: request.object.spec.initContainers || `[]`
            preconditions:
              all:
                - key: "{{ element.image }}"
                  operator: Equals
                  value: "docker.io/*"
            patchStrategicMerge:
              spec:
                initContainers:
                  - name: "{{ element.name }}"
                    image: "{{ replace_all(element.image, 'docker.io/', 'mirror.example.com/') }}"
