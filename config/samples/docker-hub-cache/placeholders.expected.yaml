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
      image: harbor.example.com/hub/library/nginx:1.27
    - name: cache
      image: harbor.example.com/hub/library/redis:7
