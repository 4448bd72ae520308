apiVersion: batch/v1
kind: Job
metadata:
  name: report
  namespace: shop
spec:
  template:
    metadata:
      labels:
        autoscaling.cast.ai/removal-disabled: "true"
      annotations:
        karpenter.sh/do-not-disrupt: "true"
    spec:
      restartPolicy: Never
      containers:
        - name: report
          image: busybox:1.36
