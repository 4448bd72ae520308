apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  containers:
    - name: app
      image: nginx:1.27
  dnsPolicy: None
  dnsConfig:
    nameservers: [169.254.20.10]
    searches: [shop.svc.eu.example, svc.eu.example, eu.example]
    options:
      - name: ndots
        value: "5"
