# An anchor anywhere in an item makes Kyverno ignore the item's name, and patch every item.
refused: Kyverno ignores the name
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-if-absent-in-named-item
spec:
  rules:
    - name: add-if-absent-in-named-item
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - name: app
                +(command): [/bin/start]
