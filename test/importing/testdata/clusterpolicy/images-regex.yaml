apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: images-regex
spec:
  rules:
    - name: images-regex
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
                    image: "{{ regex_replace_all('^(quay|ghcr)\\.io/(.*)$', '{{ element.image }}', 'cache.example.com/$1/$2') }}"
