# Lets the Pods of DaemonSets displace others on a full node. The first step and the
# test of the class are only for an exported policy: the webhook itself removes the
# priority of the old class, so that the API server fills in the new one.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: critical-daemonsets
spec:
  match:
    kinds: [Pod]
    when: >-
      object.metadata.?ownerReferences.orValue([]).exists(owner, owner.kind == 'DaemonSet')
      && pod.spec.?priorityClassName.orValue('') != 'system-node-critical'
  steps:
    - target: Pod
      remove: [spec.priority, spec.preemptionPolicy]
    - target: Pod
      set:
        spec:
          priorityClassName: system-node-critical
