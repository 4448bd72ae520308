apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  securityContext:
    runAsUser: 101
  containers:
    - name: app
      image: nginx:1.27
      securityContext:
        runAsUser: 101
        runAsGroup: 3000
        runAsNonRoot: true
