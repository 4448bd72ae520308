apiVersion: v1
kind: Namespace
metadata:
  name: shop
  labels:
    cost-center: retail
