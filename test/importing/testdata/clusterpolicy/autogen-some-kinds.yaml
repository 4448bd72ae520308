apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: autogen-some-kinds
  annotations:
    pod-policies.kyverno.io/autogen-controllers: Deployment,CronJob
spec:
  rules:
    - name: some-kinds
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              +(scanned): pending
          spec:
            +(automountServiceAccountToken): false
