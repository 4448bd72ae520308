apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    app: web
spec:
  containers:
    - name: istio-proxy
      image: auto
    - name: filled-in-later
      image: ${IMAGE}
    - name: app
      image: mirror.example.com/docker.io/library/nginx:1.27
    - name: cache
      image: mirror.example.com/docker.io/library/redis:7
