# Gives Pods outside production a low priority class, which must exist. The API
# server has filled in priority and preemptionPolicy from the old class, and refuses
# a Pod where they disagree with the new one. Once they are removed it fills them in
# again; the condition leaves those new values alone.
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
