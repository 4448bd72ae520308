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
          image: busybox:1.36
          securityContext:
            privileged: true
      containers:
        - name: app
          image: nginx:1.27
        - name: mounter
          image: busybox:1.36
          securityContext:
            capabilities:
              add: [CAP_SYS_ADMIN]
