apiVersion: v1
kind: Pod
metadata:
  name: web-x7k2p
  namespace: shop
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web
      uid: 3f1c9a52-6d0e-4b7a-8c21-5e9d4f7a0b16
      controller: true
  labels:
    app: web
spec:
  containers:
    - name: app
      image: nginx:1.27
  priority: 0
