apiVersion: external-secrets.io/v1
kind: ExternalSecret
metadata:
  name: web
  namespace: shop
spec:
  secretStoreRef:
    kind: ClusterSecretStore
    name: vault
  data:
    - secretKey: password
      remoteRef:
        key: shop/database
    - secretKey: token
      remoteRef:
        key: shop/payments
  dataFrom:
    - extract:
        key: shop/mail
