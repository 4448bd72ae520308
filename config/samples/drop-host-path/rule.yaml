# Removes hostPath volumes. Their mounts go first, while the volumes can still be
# looked up: a pod that mounts a missing volume is refused.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: drop-host-path
spec:
  onError: Deny
  match:
    kinds: [Pod]
    excludeNamespaces: [kube-system]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      each: volumeMounts
      when: self.name in pod.spec.?volumes.orValue([]).map(v, has(v.hostPath), v.name)
      remove: [.]
    - target: Pod
      each: spec.volumes
      when: has(self.hostPath)
      remove: [.]
