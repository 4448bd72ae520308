refused: pass --templates
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: overwrite-template-and-workload
spec:
  rules:
    - name: overwrite-template-and-workload
      match:
        any:
          - resources:
              kinds: [Deployment, StatefulSet]
      mutate:
        patchStrategicMerge:
          spec:
            revisionHistoryLimit: 3
            template:
              spec:
                terminationGracePeriodSeconds: 60
