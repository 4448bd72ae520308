apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  annotations:
    example.com/created-by: someone-else
data:
  colour: blue
