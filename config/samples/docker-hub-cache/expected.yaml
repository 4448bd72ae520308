apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      initContainers:
        - name: migrate
          image: harbor.example.com/hub/library/busybox:1.36
      containers:
        - name: app
          image: harbor.example.com/hub/grafana/grafana:11.0.0
        - name: long-name
          image: harbor.example.com/hub/library/redis:7
        - name: elsewhere
          image: quay.io/shop/web:2.1
