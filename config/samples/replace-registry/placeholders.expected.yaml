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
      image: registry.example.com/library/nginx:1.27
    - name: cache
      image: registry.example.com/library/redis:7
