# Meshes namespaces with Linkerd and lets only meshed clients in, unless the
# namespace says otherwise.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: linkerd-namespaces
spec:
  match:
    kinds: [Namespace]
    excludeNamespaces: [kube-*, linkerd*]
  steps:
    - default:
        metadata:
          annotations:
            linkerd.io/inject: enabled
            config.linkerd.io/default-inbound-policy: all-authenticated
