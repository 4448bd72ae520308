differs: {keepsItems: [imagePullSecrets]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-wiped-account-secrets
spec:
  rules:
    - name: list-wiped-account-secrets
      match:
        any:
          - resources:
              kinds: [ServiceAccount]
      mutate:
        patchStrategicMerge:
          imagePullSecrets:
            - name: regcred
