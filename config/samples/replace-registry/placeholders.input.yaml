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
      containers:
        - name: istio-proxy
          image: auto
        - name: filled-in-later
          image: " "
        - name: app
          image: registry-1.docker.io/library/nginx:1.27
        - name: cache
          image: registry.hub.docker.com/redis:7
