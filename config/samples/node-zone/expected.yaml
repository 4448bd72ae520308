apiVersion: v1
kind: Binding
metadata:
  name: web
  namespace: shop
  annotations:
    example.com/zone: eu-west-1a
target:
  kind: Node
  name: worker-1
