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
        - name: drops-one
          image: redis:7
          securityContext:
            capabilities:
              add: [CHOWN]
              drop: [SYS_NICE]
        - name: drops-all
          image: busybox:1.36
          securityContext:
            capabilities:
              drop: [ALL]
