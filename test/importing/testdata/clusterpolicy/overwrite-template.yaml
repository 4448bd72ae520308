apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: overwrite-template
spec:
  rules:
    - name: overwrite-template
      match:
        any:
          - resources:
              kinds: [Deployment, StatefulSet]
      mutate:
        patchStrategicMerge:
          spec:
            template:
              spec:
                terminationGracePeriodSeconds: 60
