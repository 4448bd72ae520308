apiVersion: v1
kind: ConfigMap
metadata:
  name: mirror
  namespace: platform
data:
  host: mirror.eu.example.com
