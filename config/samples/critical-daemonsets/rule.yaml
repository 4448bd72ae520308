# Lets DaemonSets displace other pods on a full node. A priority or preemption
# policy in the template would disagree with the class, and its Pods would be refused.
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
