# Spreads a workload's pods over zones, unless it has a zone constraint of any kind.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: zone-spread
spec:
  match:
    kinds: [Deployment, StatefulSet]
  steps:
    - target: Pod
      when: self.spec.?topologySpreadConstraints.orValue([]).all(c, c.topologyKey != 'topology.kubernetes.io/zone')
      default:
        spec:
          topologySpreadConstraints:
            - topologyKey: topology.kubernetes.io/zone
              whenUnsatisfiable: ScheduleAnyway
              maxSkew: 1
              labelSelector:
                $cel: object.spec.selector
