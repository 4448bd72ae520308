apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
  labels:
    cost-center: retail
data:
  currency: EUR
