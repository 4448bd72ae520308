apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  securityContext:
    seLinuxOptions:
      level: s0:c1,c2
  containers:
    - name: app
      image: nginx:1.27
