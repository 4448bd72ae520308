apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-user
spec:
  background: false
  rules:
    - name: variable-user
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              +(created-by): "{{ request.userInfo.username }}"
              groups: "{{ join(' ', request.userInfo.groups) }}"
