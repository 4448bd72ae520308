differs: {keepsOrder: [topologySpreadConstraints]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-spread
spec:
  rules:
    - name: list-spread
      match:
        any:
          - resources:
              kinds: [Deployment]
      mutate:
        patchStrategicMerge:
          spec:
            template:
              spec:
                topologySpreadConstraints:
                  - {topologyKey: topology.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway, maxSkew: 1}
