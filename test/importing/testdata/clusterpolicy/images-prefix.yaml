apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: images-prefix
spec:
  rules:
    - name: images-prefix
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers
            patchStrategicMerge:
              spec:
                containers:
                  - name: "{{ element.name }}"
                    image: mirror.example.com/{{ element.image }}
