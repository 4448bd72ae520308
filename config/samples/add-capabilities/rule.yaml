# Grants capabilities to each container, except those that it drops by name or with ALL.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: add-capabilities
spec:
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Containers
      default:
        securityContext:
          capabilities:
            add:
              $cel: >-
                ['IPC_LOCK', 'SYS_NICE'].filter(wanted,
                self.?securityContext.?capabilities.?drop.orValue([]).all(c, c != wanted && c != 'ALL'))
