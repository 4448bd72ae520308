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
        - name: app
          image: nginx:1.27
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
        - name: sized
          image: redis:7
          resources:
            requests:
              cpu: "2"
              memory: 128Mi
        - name: small
          image: busybox:1.36
          resources:
            limits:
              memory: 32Mi
            requests:
              cpu: 100m
