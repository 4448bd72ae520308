differs: {keepsOrder: [containers, volumeMounts, volumes]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-new-sidecar
spec:
  rules:
    - name: list-new-sidecar
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - name: log-shipper
                image: registry.example.com/shipper:3
                args: [--source, /var/log/app]
                volumeMounts:
                  - {name: shipped-logs, mountPath: /var/log/app}
            volumes:
              - name: shipped-logs
                emptyDir: {}
