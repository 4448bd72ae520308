apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-quantities
spec:
  rules:
    - name: large
      match:
        any:
          - resources:
              kinds: [PersistentVolumeClaim]
      preconditions:
        all:
          - key: "{{ request.object.spec.resources.requests.storage }}"
            operator: GreaterThan
            value: 5Gi
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              large: "true"
    - name: exact
      match:
        any:
          - resources:
              kinds: [PersistentVolumeClaim]
      preconditions:
        all:
          - key: "{{ request.object.spec.resources.requests.storage }}"
            operator: Equals
            value: 10240Mi
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              exact: "true"
