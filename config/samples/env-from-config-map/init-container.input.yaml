apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  initContainers:
    - name: migrate
      image: migrate:1
  containers:
    - name: app
      image: nginx:1.27
