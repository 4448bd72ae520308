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
      imagePullPolicy: Always
  containers:
    - name: app
      image: nginx:1.27
      imagePullPolicy: Always
