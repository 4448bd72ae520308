apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
data:
  subDir: ${.PVC.namespace}/${.PVC.name}
  mode: "0644"
