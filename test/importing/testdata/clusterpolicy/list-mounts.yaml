differs: {keepsOrder: [volumes, volumeMounts]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-mounts
spec:
  rules:
    - name: list-mounts
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                volumeMounts:
                  - {name: certs, mountPath: /etc/ssl/certs, readOnly: true}
            volumes:
              - name: certs
                configMap: {name: trusted-roots}
