# Gives Pods outside production a low priority class, which must exist. The first
# step and the condition are only for an exported policy: the webhook itself removes
# the priority of the old class, so that the API server fills in the new one.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: priority-class
spec:
  match:
    kinds: [Pod]
    namespaceSelector:
      matchExpressions:
        - key: env
          operator: NotIn
          values: [production]
    when: pod.spec.?priorityClassName.orValue('') != 'low'
  steps:
    - remove: [spec.priority, spec.preemptionPolicy]
    - set:
        spec:
          priorityClassName: low
