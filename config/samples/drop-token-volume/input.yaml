apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  containers:
    - name: app
      image: nginx:1.27
      volumeMounts:
        - name: kube-api-access-x7k2p
          mountPath: /var/run/secrets/kubernetes.io/serviceaccount
        - name: scratch
          mountPath: /tmp
  volumes:
    - name: scratch
      emptyDir: {}
    - name: kube-api-access-x7k2p
      projected:
        sources:
          - serviceAccountToken:
              path: token
