apiVersion: batch/v1
kind: CronJob
metadata:
  name: report
  namespace: shop
spec:
  schedule: 0 3 * * *
  jobTemplate:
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
