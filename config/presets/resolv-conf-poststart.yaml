# Append single-request-reopen to /etc/resolv.conf from a postStart hook.
#
# Prefer dns-single-request-reopen. A hook that fails kills its container, so
# this skips those that are read-only or non-root by their security context. It
# cannot see an image's own USER, or that an image has no shell.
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
    - target: Containers
      when: >-
        !self.?lifecycle.?preStop.hasValue() && !self.?lifecycle.?stopSignal.hasValue()
        && self.?lifecycle.?postStart.?exec.?command.orValue([])
        == ['/bin/sh', '-c', "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf"]
      remove: [lifecycle]
    - target: Containers
      when: >-
        self.?lifecycle.?postStart.?exec.?command.orValue([])
        == ['/bin/sh', '-c', "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf"]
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
              command: [/bin/sh, -c, "/bin/echo 'options single-request-reopen' >> /etc/resolv.conf"]
