apiVersion: v1
kind: Pod
metadata:
  name: report
  namespace: shop
spec:
  restartPolicy: Never
  containers:
    - name: report
      image: busybox:1.36
