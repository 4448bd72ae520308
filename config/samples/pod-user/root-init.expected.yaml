apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  initContainers:
    - name: migrate
      image: busybox:1.36
      securityContext:
        runAsUser: 0
  containers:
    - name: app
      image: nginx:1.27
  securityContext:
    runAsUser: 1000
    runAsGroup: 3000
    fsGroup: 2000
