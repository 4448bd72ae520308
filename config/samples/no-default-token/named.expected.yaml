apiVersion: v1
kind: ServiceAccount
metadata:
  name: deployer
  namespace: shop
