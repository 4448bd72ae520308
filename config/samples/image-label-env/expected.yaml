apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  containers:
    - name: app
      image: registry.example.com/shop/web:1.4
      env:
        - name: GIT_COMMIT
          value: 3f2a9c1
    - name: worker
      image: registry.example.com/shop/worker:2.0
    - name: cache
      image: redis:7
