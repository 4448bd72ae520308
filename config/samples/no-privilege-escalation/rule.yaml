# Stops setuid programs from gaining privileges. The default stands back from a
# privileged container. One that adds SYS_ADMIN is skipped: it may need a setuid mount helper.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: no-privilege-escalation
spec:
  onError: Deny
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      when: self.?securityContext.?capabilities.?add.orValue([]).all(c, c != 'SYS_ADMIN')
      default:
        securityContext:
          allowPrivilegeEscalation: false
