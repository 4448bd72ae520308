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
      env:
        - name: LOG4J_FORMAT_MSG_NO_LOOKUPS
          value: "true"
  containers:
    - name: app
      image: nginx:1.27
      env:
        - name: LOG4J_FORMAT_MSG_NO_LOOKUPS
          value: "true"
