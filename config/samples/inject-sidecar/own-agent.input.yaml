apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
  annotations:
    example.com/agent: "true"
spec:
  containers:
    - name: app
      image: nginx:1.27
    - name: agent
      image: own-agent:1
