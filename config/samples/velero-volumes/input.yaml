apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  containers:
    - name: app
      image: nginx:1.27
  volumes:
    - name: data
      persistentVolumeClaim:
        claimName: web-data
    - name: scratch
      emptyDir: {}
    - name: uploads
      persistentVolumeClaim:
        claimName: web-uploads
