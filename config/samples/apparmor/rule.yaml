# Names an AppArmor profile for each container, in the annotation that clusters
# before 1.30 read. The API server refuses one that contradicts appArmorProfile, or
# that is added to a running Pod.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: apparmor
spec:
  onError: Deny
  match:
    kinds: [Pod]
    operations: [CREATE]
    os: linux
    when: '!pod.spec.?securityContext.?appArmorProfile.hasValue()'
  steps:
    - set:
        metadata:
          annotations:
            $cel: >-
              (pod.spec.containers + pod.spec.?initContainers.orValue([])).transformMapEntry(i, c,
              !c.?securityContext.?appArmorProfile.hasValue(),
              {'container.apparmor.security.beta.kubernetes.io/' + c.name: 'runtime/default'})
