apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  labels:
    example.com/cluster: eu-west
data:
  colour: blue
