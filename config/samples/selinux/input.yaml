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
            seLinuxOptions:
              type: spc_t
      containers:
        - name: app
          image: nginx:1.27
