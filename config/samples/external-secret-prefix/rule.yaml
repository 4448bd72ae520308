# Keeps the keys that an ExternalSecret names below its namespace's prefix. A key
# that has the prefix is skipped, or it would grow on every pass.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: external-secret-prefix
spec:
  match:
    kinds: [external-secrets.io/ExternalSecret]
  steps:
    - each: spec.data
      when: "!self.remoteRef.key.startsWith(request.namespace + '/')"
      set:
        remoteRef:
          key:
            $cel: request.namespace + '/' + self.remoteRef.key
    - each: spec.dataFrom
      when: has(self.extract) && !self.extract.key.startsWith(request.namespace + '/')
      set:
        extract:
          key:
            $cel: request.namespace + '/' + self.extract.key
