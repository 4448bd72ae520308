apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  labels:
    app: web
  annotations:
    example.com/agent: "true"
spec:
  initContainers:
    - name: agent-setup
      image: registry.example.com/agent-setup:1.4
      volumeMounts:
        - name: agent
          mountPath: /agent
    - name: agent
      image: registry.example.com/agent:1.4
      restartPolicy: Always
      volumeMounts:
        - name: agent
          mountPath: /agent
    - name: migrate
      image: busybox:1.36
  containers:
    - name: app
      image: nginx:1.27
  volumes:
    - name: agent
      emptyDir: {}
