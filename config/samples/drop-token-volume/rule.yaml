# Removes the API token that the API server has mounted in a Pod. The webhook needs
# only the first step, since it takes the token out once automounting is off. The
# others do that in an exported policy.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: drop-token-volume
spec:
  onError: Deny
  match:
    kinds: [Pod]
  steps:
    - set:
        spec:
          automountServiceAccountToken: false
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      each: volumeMounts
      when: self.name.startsWith('kube-api-access-')
      remove: [.]
    - each: spec.volumes
      when: self.name.startsWith('kube-api-access-')
      remove: [.]
