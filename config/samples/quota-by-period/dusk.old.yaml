apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: shop
  labels:
    example.com/period: day
spec:
  hard:
    pods: "50"
    limits.cpu: "40"
    limits.memory: 80Gi
