apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  containers:
    - name: app
      image: nginx:1.27
  ephemeralContainers:
    - name: earlier
      image: alpine:3.22
    - name: debugger
      image: busybox:1.37
      securityContext:
        allowPrivilegeEscalation: false
        capabilities:
          add: []
          drop: [ALL]
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
