apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  containers:
    - name: app
      image: mirror.eu.example.com/docker.io/library/nginx:1.27
