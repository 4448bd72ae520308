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
      image: nginx:1.27
      resources:
        requests:
          cpu: 100m
          memory: 1Gi
          ephemeral-storage: 2Gi
        limits:
          cpu: "1"
          memory: 1Gi
          ephemeral-storage: 2Gi
    - name: unsized
      image: busybox:1.36
