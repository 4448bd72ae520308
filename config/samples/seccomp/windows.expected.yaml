apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  os:
    name: windows
  containers:
    - name: app
      image: nginx:1.27
