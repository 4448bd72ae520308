apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
  labels:
    team: checkout
    example.com/cluster: us-east
spec:
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
        example.com/cluster: eu-west
    spec:
      containers:
        - name: app
          image: nginx:1.27
