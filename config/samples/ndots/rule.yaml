# Looks up a name with two or more dots as it is, before trying the search domains.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: ndots
spec:
  match:
    kinds: [Pod]
    os: linux
  steps:
    - target: Pod
      set:
        spec:
          dnsConfig:
            options:
              - name: ndots
                value: "2"
