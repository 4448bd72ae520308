apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: directive-delete
spec:
  rules:
    - name: directive-delete
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            dnsConfig:
              $patch: delete
            containers:
              - (name): "*"
                env:
                  - name: DEBUG
                    $patch: delete
