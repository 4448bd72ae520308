apiVersion: v1
kind: Pod
metadata:
  name: report-x7k2p
  namespace: shop
  ownerReferences:
    - apiVersion: batch/v1
      kind: Job
      name: report
      uid: 3f1c9a52-6d0e-4b7a-8c21-5e9d4f7a0b16
      controller: true
  labels:
    autoscaling.cast.ai/removal-disabled: "true"
  annotations:
    karpenter.sh/do-not-disrupt: "true"
spec:
  restartPolicy: Never
  containers:
    - name: report
      image: busybox:1.36
