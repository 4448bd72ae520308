# Append single-request-reopen to /etc/resolv.conf from a postStart hook.
#
# Prefer dns-single-request-reopen. This skips containers that are read-only or
# non-root by their security context. A hook that fails kills its container, so
# the command survives a USER that only the image names, and a container that is
# hardened after it has got the hook. It does need a shell.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: resolv-conf-poststart
spec:
  # Last, so that it sees what other rules do to security contexts.
  order: 2147483647
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Containers
      when: >-
        !self.?securityContext.?readOnlyRootFilesystem.orValue(false)
        && !self.?securityContext.?runAsNonRoot.or(pod.spec.?securityContext.?runAsNonRoot).orValue(false)
        && self.?securityContext.?runAsUser.or(pod.spec.?securityContext.?runAsUser).orValue(0) == 0
      default:
        lifecycle:
          postStart:
            exec:
              command: [/bin/sh, -c, "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf || true"]
