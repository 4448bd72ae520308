apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  annotations:
    backup.velero.io/backup-volumes: data,uploads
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
