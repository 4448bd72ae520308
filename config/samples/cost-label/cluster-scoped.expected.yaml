apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata:
  name: cost-label
provisioner: example.com/disk
