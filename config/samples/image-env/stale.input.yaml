apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    app: web
spec:
  containers:
    - name: app
      image: nginx:1.28
      env:
        - name: CONTAINER_IMAGE
          value: nginx:1.27
