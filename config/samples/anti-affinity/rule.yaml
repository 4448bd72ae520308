# Spreads the pods of one app over nodes, unless they have an anti-affinity already.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: anti-affinity
spec:
  match:
    kinds: [Deployment, StatefulSet]
    when: pod.?metadata.?labels.?app.hasValue() && !pod.spec.?affinity.?podAntiAffinity.hasValue()
  steps:
    - target: Pod
      default:
        spec:
          affinity:
            podAntiAffinity:
              preferredDuringSchedulingIgnoredDuringExecution:
                - weight: 100
                  podAffinityTerm:
                    topologyKey: kubernetes.io/hostname
                    labelSelector:
                      matchLabels:
                        app:
                          $cel: pod.metadata.labels.app
