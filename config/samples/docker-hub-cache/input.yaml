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
      image: grafana/grafana:11.0.0
    - name: long-name
      image: index.docker.io/library/redis:7
    - name: elsewhere
      image: quay.io/shop/web:2.1
