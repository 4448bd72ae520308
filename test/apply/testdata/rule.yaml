apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: tidy
spec:
  match:
    kinds: [Deployment]
  steps:
    # Helm's and kustomize's own annotations are in this map while the rule runs.
    - remove: [metadata.annotations]
    - target: Pod
      default: {spec: {dnsConfig: {options: [{name: single-request-reopen}]}}}
