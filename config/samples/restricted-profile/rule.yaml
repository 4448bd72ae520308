# Forces pods into the restricted Pod Security profile. Volumes, sysctls and custom
# SELinux or AppArmor settings have no safe replacement; they are left for Pod
# Security admission to refuse. See drop-host-path for volumes.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: restricted-profile
spec:
  onError: Deny
  match:
    kinds: [Pod]
    os: linux
    excludeNamespaces: [kube-system]
  steps:
    - target: Pod
      remove: [spec.hostNetwork, spec.hostPID, spec.hostIPC, spec.securityContext.windowsOptions.hostProcess]
    - target: Pod
      when: self.spec.?securityContext.?runAsUser.orValue(1) == 0
      remove: [spec.securityContext.runAsUser]
    - target: Pod
      set:
        spec:
          securityContext:
            runAsNonRoot: true
            seccompProfile:
              type: RuntimeDefault
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      remove: [securityContext.runAsNonRoot, securityContext.seccompProfile]
    # A debug container may join a Pod that is older than this rule, so it cannot rely on the Pod's settings.
    - target: Containers
      containers:
        types: [Ephemeral]
      set:
        securityContext:
          runAsNonRoot: true
          seccompProfile:
            type: RuntimeDefault
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      remove:
        - ports[*].hostPort
        - securityContext.privileged
        - securityContext.procMount
        - securityContext.windowsOptions.hostProcess
        - volumeMounts[mountPropagation=Bidirectional].mountPropagation
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      when: self.?securityContext.?runAsUser.orValue(1) == 0
      remove: [securityContext.runAsUser]
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      each: securityContext.capabilities.add
      when: self != 'NET_BIND_SERVICE'
      remove: [.]
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      set:
        securityContext:
          allowPrivilegeEscalation: false
          capabilities:
            drop: [ALL]
