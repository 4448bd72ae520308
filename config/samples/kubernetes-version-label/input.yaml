apiVersion: v1
kind: Secret
metadata:
  name: database
  namespace: shop
data:
  user: c2hvcA==
