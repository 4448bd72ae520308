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
      image: registry.example.com/library/busybox:1.36
  containers:
    - name: app
      image: registry.example.com/shop/web:2.1
    - name: pinned
      image: registry.example.com/shop/agent:1@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    - name: moved
      image: registry.example.com/shop/cache:7
