apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  dnsPolicy: None
  dnsConfig:
    nameservers: [169.254.20.10]
    searches: [shop.svc.eu.example, svc.eu.example, eu.example, corp.example]
    options:
      - name: ndots
        value: "2"
  containers:
    - name: app
      image: nginx:1.27
