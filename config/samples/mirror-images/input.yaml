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
      image: quay.io/shop/web:2.1
    - name: pinned
      image: ghcr.io/shop/agent@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    - name: mirrored
      image: mirror.example.com/quay.io/shop/cache:7
