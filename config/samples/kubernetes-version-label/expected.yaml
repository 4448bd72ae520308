apiVersion: v1
kind: Secret
metadata:
  name: database
  namespace: shop
  labels:
    example.com/kubernetes-minor: "34"
data:
  user: c2hvcA==
