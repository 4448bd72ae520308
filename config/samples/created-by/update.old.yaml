apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  annotations:
    example.com/created-by: first-author
data:
  colour: blue
