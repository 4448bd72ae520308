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
    - name: cache
      image: redis:7
