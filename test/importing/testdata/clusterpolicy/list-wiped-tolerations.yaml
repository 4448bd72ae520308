differs: {keepsItems: [tolerations]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-wiped-tolerations
spec:
  rules:
    - name: list-wiped-tolerations
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            tolerations:
              - {key: dedicated, operator: Equal, value: spot, effect: NoSchedule}
