apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  annotations:
    base-image.example.com/app: debian:13-slim
spec:
  containers:
    - name: app
      image: registry.example.com/shop/web:1.4
    - name: worker
      image: registry.example.com/shop/worker:2.0
    - name: cache
      image: redis:7
