# Runs Pods in a sandbox, whose RuntimeClass must exist. The overhead that the API
# server filled in for another class goes, so that it can fill in the right one.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: runtime-class
spec:
  match:
    kinds: [Pod]
    when: pod.spec.?runtimeClassName.orValue('') != 'gvisor'
  steps:
    - remove: [spec.overhead]
    - set:
        spec:
          runtimeClassName: gvisor
