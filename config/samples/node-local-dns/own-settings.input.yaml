apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  dnsConfig:
    searches: [corp.example]
    options:
      - name: ndots
        value: "2"
  containers:
    - name: app
      image: nginx:1.27
