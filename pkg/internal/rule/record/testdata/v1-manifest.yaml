# What the user wrote. v1-stored.yaml is what rules made of it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {team: mine}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      hostPID: true
      containers:
        - name: app
          image: nginx
          args: [--debug]
          env: [{name: A, value: first}, {name: DEBUG, value: "1"}, {name: A, value: second}]
          ports: [{containerPort: 80}]
