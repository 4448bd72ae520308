apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  annotations:
    cluster-autoscaler.kubernetes.io/safe-to-evict: "true"
spec:
  containers:
    - name: app
      image: nginx:1.27
  volumes:
    - name: scratch
      emptyDir: {}
