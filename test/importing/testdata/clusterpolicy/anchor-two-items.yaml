# With two anchored items in a list, Kyverno wipes the list or crashes.
refused: containers
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-two-items
spec:
  rules:
    - name: anchor-two-items
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): app
                imagePullPolicy: Always
              - (name): worker
                imagePullPolicy: Never
