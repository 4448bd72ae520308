apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    app: web
  annotations:
    example.com/vault-token: "true"
spec:
  containers:
    - name: app
      image: nginx:1.27
      volumeMounts:
        - name: vault-token
          mountPath: /var/run/secrets/vault
    - name: cache
      image: redis:7
  volumes:
    - name: vault-token
      projected:
        sources:
          - serviceAccountToken:
              audience: vault
              path: token
