apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    app: web
spec:
  initContainers:
    - name: migrate
      image: busybox:1.36
      volumeMounts:
        - name: logs
          mountPath: /logs
        - name: scratch
          mountPath: /tmp
  containers:
    - name: app
      image: nginx:1.27
      volumeMounts:
        - name: socket
          mountPath: /run/containerd.sock
        - name: scratch
          mountPath: /tmp
  volumes:
    - name: logs
      hostPath:
        path: /var/log
    - name: scratch
      emptyDir: {}
    - name: socket
      hostPath:
        path: /run/containerd/containerd.sock
