apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    app: web
spec:
  initContainers:
    - name: migrate
      image: busybox:1.36
  containers:
    - name: app
      image: old.example.com:5000/shop/web:2.1
    - name: pinned
      image: ghcr.io/shop/agent:1@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    - name: moved
      image: registry.example.com/shop/cache:7
