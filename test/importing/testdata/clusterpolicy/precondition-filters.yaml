apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-filters
spec:
  rules:
    - name: host-path
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ request.object.spec.volumes[?hostPath] || `[]` | length(@) }}"
            operator: GreaterThan
            value: 0
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              host-path: "true"
    - name: unlimited
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ request.object.spec.containers[?!(resources.limits.memory) && name != 'proxy'] | length(@) }}"
            operator: Equals
            value: 1
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              unlimited: "true"
    - name: has-tz
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ contains(request.object.spec.containers[].env[].name, 'TZ') }}"
            operator: Equals
            value: true
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              has-tz: "true"
