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
          image: registry.example.com/shop/migrate:3
      containers:
        - name: app
          image: nginx:1.27
      imagePullSecrets:
        - name: docker-hub
        - name: registry-example-com
