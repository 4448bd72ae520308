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
          env:
            - name: NO_PROXY
              value: .example.com
            - name: HTTP_PROXY
              value: http://proxy.example.com:3128
            - name: HTTPS_PROXY
              value: http://proxy.example.com:3128
