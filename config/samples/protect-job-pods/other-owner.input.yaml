apiVersion: v1
kind: Pod
metadata:
  name: report-x7k2p
  namespace: shop
  ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: report
      uid: 3f1c9a52-6d0e-4b7a-8c21-5e9d4f7a0b16
      controller: true
spec:
  containers:
    - name: report
      image: busybox:1.36
