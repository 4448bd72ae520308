# Stops setuid programs from gaining privileges. The API server refuses that for a
# container that is privileged or has CAP_SYS_ADMIN, so those are skipped.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: no-privilege-escalation
spec:
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      when: >-
        !self.?securityContext.?privileged.orValue(false) &&
        !self.?securityContext.?capabilities.?add.orValue([]).exists(c, c.endsWith('SYS_ADMIN'))
      default:
        securityContext:
          allowPrivilegeEscalation: false
