apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: run-as-non-root
spec:
  onErorr: Deny
  order: first
  match:
    kinds: [Workloads, Pods]
    when: "!has(pod.spec.dnsconfig)"
  steps:
    - target: Pod
      set:
        spec:
          securityContext:
            runAsNonroot: true
    - target: Containers
      default:
        env:
          - name: VERSION
            value: 1.10
---
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: replicas
spec:
  match:
    kinds: [Deployment, DaemonSet]
  steps:
    - set: {spec: {replicas: 2}}
