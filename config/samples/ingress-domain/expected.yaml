apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: web
  namespace: shop
spec:
  defaultBackend:
    service:
      name: web
      port:
        number: 80
  rules:
    - host: shop.example.com
    - host: example.com
    - host: not-example.org
    - host: example.org.example.net
    - {}
  tls:
    - secretName: web-tls
      hosts:
        - shop.example.com
        - not-example.org
    - secretName: fallback-tls
