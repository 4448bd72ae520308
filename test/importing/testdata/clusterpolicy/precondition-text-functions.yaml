apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-text-functions
spec:
  rules:
    - name: prefix
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      preconditions:
        all:
          - key: "{{ starts_with(request.object.metadata.name, 'web') }}"
            operator: Equals
            value: true
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              prefix: "true"
    - name: suffix
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      preconditions:
        all:
          - key: "{{ ends_with(request.namespace, '-eu') }}"
            operator: Equals
            value: false
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              suffix: "true"
    - name: pattern
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      preconditions:
        all:
          - key: "{{ regex_match('^(api|db)(-[0-9]+)?$', request.object.metadata.name) }}"
            operator: Equals
            value: true
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              pattern: "true"
    - name: has-key
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      preconditions:
        all:
          - key: "{{ keys(request.object.data || `{}`) | contains(@, 'mode') }}"
            operator: Equals
            value: true
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              has-key: "true"
