# Lets DaemonSets displace other pods on a full node. The first step is only for an
# exported policy: the webhook itself removes a priority that was the old class's.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: critical-daemonsets
spec:
  match:
    kinds: [DaemonSet]
  steps:
    - target: Pod
      remove: [spec.priority, spec.preemptionPolicy]
    - target: Pod
      set:
        spec:
          priorityClassName: system-node-critical
