differs: {eachItemAlone: [volumes], keepsOrder: [volumes]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-if-absent-under-condition
spec:
  rules:
    - name: add-if-absent-under-condition
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            volumes:
              - (emptyDir):
                  +(sizeLimit): 1Gi
