apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-numbers
spec:
  rules:
    - name: greater
      match:
        any:
          - resources:
              kinds: [Deployment]
      preconditions:
        all:
          - key: "{{ request.object.spec.replicas || `1` }}"
            operator: GreaterThan
            value: 2
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              greater: "true"
    - name: greater-or-equal
      match:
        any:
          - resources:
              kinds: [Deployment]
      preconditions:
        all:
          - key: "{{ length(request.object.spec.template.spec.containers) }}"
            operator: GreaterThanOrEquals
            value: 2
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              greater-or-equal: "true"
    - name: less
      match:
        any:
          - resources:
              kinds: [Deployment]
      preconditions:
        all:
          - key: "{{ request.object.spec.revisionHistoryLimit || `10` }}"
            operator: LessThan
            value: 10
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              less: "true"
    - name: less-or-equal
      match:
        any:
          - resources:
              kinds: [Deployment]
      preconditions:
        all:
          - key: "{{ request.object.spec.replicas || `1` }}"
            operator: LessThanOrEquals
            value: 1
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              less-or-equal: "true"
