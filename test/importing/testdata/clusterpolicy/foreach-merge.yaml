differs: {keepsOrder: [containers]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-merge
spec:
  rules:
    - name: foreach-merge
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers
            patchStrategicMerge:
              spec:
                containers:
                  - (name): "{{ element.name }}"
                    securityContext:
                      +(readOnlyRootFilesystem): true
                      +(runAsGroup): 3000
