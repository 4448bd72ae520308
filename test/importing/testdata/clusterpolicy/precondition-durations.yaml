apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-durations
spec:
  rules:
    - name: longer
      match:
        any:
          - resources:
              kinds: [Job]
      preconditions:
        all:
          - key: "{{ request.object.spec.ttlSecondsAfterFinished || `600` }}"
            operator: DurationGreaterThan
            value: 1h
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              longer: "true"
    - name: at-least
      match:
        any:
          - resources:
              kinds: [Job]
      preconditions:
        all:
          - key: "{{ request.object.spec.ttlSecondsAfterFinished || `600` }}"
            operator: DurationGreaterThanOrEquals
            value: 10m
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              at-least: "true"
    - name: shorter
      match:
        any:
          - resources:
              kinds: [Job]
      preconditions:
        all:
          - key: "{{ request.object.spec.ttlSecondsAfterFinished || `600` }}"
            operator: DurationLessThan
            value: 10m
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              shorter: "true"
    - name: at-most
      match:
        any:
          - resources:
              kinds: [Job]
      preconditions:
        all:
          - key: "{{ request.object.spec.ttlSecondsAfterFinished || `600` }}"
            operator: DurationLessThanOrEquals
            value: 24h
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              at-most: "true"
