apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  hostNetwork: true
  hostPID: true
  securityContext:
    runAsUser: 0
    seccompProfile:
      type: Localhost
      localhostProfile: web.json
  containers:
    - name: app
      image: nginx:1.27
      ports:
        - containerPort: 80
          hostPort: 80
      securityContext:
        privileged: true
        runAsUser: 0
        runAsNonRoot: false
        seccompProfile:
          type: Unconfined
        capabilities:
          add: [NET_ADMIN, NET_BIND_SERVICE, SYS_TIME]
