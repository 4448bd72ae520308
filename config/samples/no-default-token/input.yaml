apiVersion: v1
kind: ServiceAccount
metadata:
  name: default
  namespace: shop
