# Gives containers an SELinux label, unless they or their pod have any part of one.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: selinux
spec:
  onError: Deny
  match:
    kinds: [Workloads, Pod]
    os: linux
    when: '!pod.spec.?securityContext.?seLinuxOptions.hasValue()'
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      when: '!self.?securityContext.?seLinuxOptions.hasValue()'
      default:
        securityContext:
          seLinuxOptions:
            type: container_t
            level: s0:c123,c456
