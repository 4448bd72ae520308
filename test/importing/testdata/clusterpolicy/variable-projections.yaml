apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-projections
spec:
  rules:
    - name: variable-projections
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              containers: "{{ request.object.spec.containers[*].name | join(',', @) }}"
              ports: "{{ to_string(length(request.object.spec.containers[].ports[])) }}"
              first-image: "{{ request.object.spec.containers[0].image }}"
              web-image: "{{ request.object.spec.containers[?name == 'web'].image | [0] || 'none' }}"
