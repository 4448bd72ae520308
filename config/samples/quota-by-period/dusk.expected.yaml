apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: shop
  labels:
    example.com/period: night
spec:
  hard:
    pods: "50"
    limits.cpu: "10"
    limits.memory: 20Gi
