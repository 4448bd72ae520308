differs: {noDuplicates: [env]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-append
spec:
  rules:
    - name: foreach-append
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers[]
            patchesJson6902: |-
              - op: add
                path: /spec/containers/{{elementIndex}}/env/-
                value: {name: HTTP_PROXY, value: "http://egress:3128"}
