apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  annotations:
    example.com/created-by: kubegraft
data:
  colour: blue
