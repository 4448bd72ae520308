# Runs Pods in a sandbox, whose RuntimeClass must exist. The first step and the
# condition are only for an exported policy: the webhook itself removes the overhead
# of the old class, so that the API server fills in the new one.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: runtime-class
spec:
  onError: Deny
  match:
    kinds: [Pod]
    when: pod.spec.?runtimeClassName.orValue('') != 'gvisor'
  steps:
    - remove: [spec.overhead]
    - set:
        spec:
          runtimeClassName: gvisor
