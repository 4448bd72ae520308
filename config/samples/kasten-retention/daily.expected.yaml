apiVersion: config.kio.kasten.io/v1alpha1
kind: Policy
metadata:
  name: backup
  namespace: shop
spec:
  frequency: "@daily"
  actions:
    - action: backup
  retention:
    daily: 3
