apiVersion: batch/v1
kind: Job
metadata:
  name: report
  namespace: shop
spec:
  ttlSecondsAfterFinished: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: report
          image: busybox:1.36
