apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  annotations:
    example.com/ca-bundle: "true"
spec:
  containers:
    - name: app
      image: nginx:1.27
  volumes:
    - name: ca-bundle
      emptyDir: {}
