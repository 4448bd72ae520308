# Add the single-request-reopen DNS option to Linux pods.
#
# glibc sends its A and AAAA queries from one socket, and a conntrack race can
# drop one, stalling the look-up for five seconds. musl ignores the option.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: dns-single-request-reopen
spec:
  match:
    kinds: [Workloads, Pod]
    os: linux
  steps:
    - target: Pod
      default:
        spec:
          dnsConfig:
            options:
              - name: single-request-reopen
