apiVersion: batch/v1
kind: Job
metadata:
  name: report
  namespace: shop
  ownerReferences:
    - apiVersion: batch/v1
      kind: CronJob
      name: report
      uid: 6f1d3c1e-8a52-4c0b-9d57-0b2f7a9e4c11
      controller: true
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: report
          image: busybox:1.36
