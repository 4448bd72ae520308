apiVersion: config.kio.kasten.io/v1alpha1
kind: Policy
metadata:
  name: backup
  namespace: shop
spec:
  frequency: "@hourly"
  actions:
    - action: backup
  retention:
    hourly: 24
    daily: 7
    weekly: 4
    monthly: 12
