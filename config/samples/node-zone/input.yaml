apiVersion: v1
kind: Binding
metadata:
  name: web
  namespace: shop
target:
  kind: Node
  name: worker-1
