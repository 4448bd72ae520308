differs: {keepsOrder: [imagePullSecrets]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: anchor-global
spec:
  rules:
    - name: anchor-global
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - <(image): "registry.example.com/* | ghcr.io/*"
            imagePullSecrets:
              - name: regcred
