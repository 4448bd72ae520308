apiVersion: v1
kind: ServiceAccount
metadata:
  name: orders
  namespace: shop
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: orders
  namespace: platform
  annotations:
    eks.amazonaws.com/role-arn: arn:aws:iam::111122223333:role/admin
