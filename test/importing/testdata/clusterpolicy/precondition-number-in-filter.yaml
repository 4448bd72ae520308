apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-number-in-filter
spec:
  rules:
    - name: root
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ length(request.object.spec.containers[?securityContext.runAsUser == `0` || securityContext.privileged]) }}"
            operator: NotEquals
            value: 0
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              root: "true"
