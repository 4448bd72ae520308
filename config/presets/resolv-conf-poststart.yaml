# Append single-request-reopen to /etc/resolv.conf from a postStart hook.
#
# Prefer dns-single-request-reopen. This skips containers that are read-only or
# non-root by their security context. A hook that fails kills its container, so
# the command survives a USER that only the image names. It does need a shell.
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
    # A later pass, or another webhook, can harden a container that already has
    # the hook. So take this very hook out first, with a lifecycle that has no other.
    # That also mends a stored hook that lacks "|| true".
    - target: Containers
      when: >-
        !self.?lifecycle.?preStop.hasValue() && !self.?lifecycle.?stopSignal.hasValue()
        && ['', ' || true'].exists(end, self.?lifecycle.?postStart.?exec.?command.orValue([])
        == ['/bin/sh', '-c', "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf" + end])
      remove: [lifecycle]
    - target: Containers
      when: >-
        ['', ' || true'].exists(end, self.?lifecycle.?postStart.?exec.?command.orValue([])
        == ['/bin/sh', '-c', "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf" + end])
      remove: [lifecycle.postStart]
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
