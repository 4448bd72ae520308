apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  initContainers:
    - name: migrate
      image: migrate:1
      envFrom:
        - configMapRef:
            name: cluster-env
            optional: true
  containers:
    - name: app
      image: nginx:1.27
      envFrom:
        - configMapRef:
            name: cluster-env
            optional: true
