# Is mirror-images with the host in a ConfigMap, so that every cluster can have the same
# rule. A new host reaches new Pods only. The chart needs ConfigMap in lookups.kinds.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: mirror-from-config-map
spec:
  match:
    kinds: [Pod]
  variables:
    - name: settings
      lookup: {kind: ConfigMap, namespace: platform, name: mirror}
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar, Ephemeral]
      when: self.?image.orValue('auto') != 'auto' && images.isValid(self.image)
      set:
        image:
          $cel: images.mirror(self.image, variables.settings.data.host)
