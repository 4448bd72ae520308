# Removes the API token that the API server has mounted in a Pod. Automounting is
# turned off too, or the API server would put the volume straight back.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: drop-token-volume
spec:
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
