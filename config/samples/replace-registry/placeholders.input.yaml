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
      image: registry-1.docker.io/library/nginx:1.27
    - name: cache
      image: registry.hub.docker.com/redis:7
