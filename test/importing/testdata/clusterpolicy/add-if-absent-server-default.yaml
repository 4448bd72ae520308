# In a cluster the field is never absent, so the policy does nothing.
refused: the API server fills this in
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-if-absent-server-default
spec:
  rules:
    - name: add-if-absent-server-default
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            +(terminationGracePeriodSeconds): 45
