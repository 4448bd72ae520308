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
      image: mirror.example.com/docker.io/library/busybox:1.36
  containers:
    - name: app
      image: mirror.example.com/quay.io/shop/web:2.1
    - name: pinned
      image: mirror.example.com/ghcr.io/shop/agent@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
    - name: mirrored
      image: mirror.example.com/quay.io/shop/cache:7
