apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  initContainers:
    - name: migrate
      image: busybox:1.36
  containers:
    - name: app
      image: nginx:1.27
    - name: debug
      image: busybox:1.36
      securityContext:
        appArmorProfile:
          type: Unconfined
