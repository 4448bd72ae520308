apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: web
  namespace: shop
  labels:
    app: web
    cost-center: retail
spec:
  secretName: web-tls
  dnsNames: [shop.example.com]
  issuerRef:
    name: internal
