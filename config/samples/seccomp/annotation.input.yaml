apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  annotations:
    seccomp.security.alpha.kubernetes.io/pod: unconfined
spec:
  containers:
    - name: app
      image: nginx:1.27
