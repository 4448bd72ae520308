apiVersion: v1
kind: Pod
metadata:
  name: web
  namespace: shop
spec:
  serviceAccountName: orders
  containers:
    - name: app
      image: nginx:1.27
      env:
        - name: AWS_ROLE_ARN
          value: arn:aws:iam::111122223333:role/orders
        - name: AWS_WEB_IDENTITY_TOKEN_FILE
          value: /var/run/secrets/cloud/token
      volumeMounts:
        - name: cloud-token
          mountPath: /var/run/secrets/cloud
          readOnly: true
  volumes:
    - name: cloud-token
      projected:
        sources:
          - serviceAccountToken:
              audience: sts.amazonaws.com
              path: token
