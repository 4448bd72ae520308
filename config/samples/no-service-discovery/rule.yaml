# Hides the cluster's Services from a pod's environment and resolver. It takes set:
# the API server fills in both fields before any rule sees them. A pod with
# dnsPolicy None has chosen its own name servers, and keeps them.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: no-service-discovery
spec:
  match:
    kinds: [Pod]
  steps:
    - target: Pod
      set:
        spec:
          enableServiceLinks: false
    - target: Pod
      when: self.spec.?dnsPolicy.orValue('') != 'None'
      set:
        spec:
          dnsPolicy: Default
