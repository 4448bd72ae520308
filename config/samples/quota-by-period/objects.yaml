apiVersion: v1
kind: ConfigMap
metadata:
  name: quota-schedule
  namespace: platform
data:
  day: '{limits.cpu: "40", limits.memory: 80Gi}'
  night: '{limits.cpu: "10", limits.memory: 20Gi}'
