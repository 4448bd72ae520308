apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  annotations:
    note: kept
    example.com/created-by: someone-else
data:
  colour: blue
