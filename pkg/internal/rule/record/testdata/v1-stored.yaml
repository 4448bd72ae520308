# Records of version 1, with every sort of edit and every field. Clusters hold
# such text, so every release must read it. Never change it: add another file.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {team: shop}
  annotations:
    kubegraft.io/edits: '{"version":1,"kind":"Deployment.apps","rules":[{"name":"team","by":"kubegraft","edits":[{"path":"metadata.labels.team","was":"mine","value":"shop"}]},{"name":"paused","createOnly":true,"edits":[{"path":"spec.paused","value":true}]},{"name":"too-large"}]}'
spec:
  paused: true
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web, example.com/tier: front}
      annotations:
        kubegraft.io/edits: '{"version":1,"kind":"PodTemplateSpec","rules":[{"name":"agent","edits":[{"path":"metadata.labels[\"example.com/tier\"]","value":"front"},{"path":"spec.initContainers","value":[{"image":"agent:1","name":"agent"}]}]},{"name":"harden","edits":[{"path":"spec.containers[name=app].args","was":["--debug"],"value":["--log=<none>"]},{"path":"spec.containers[name=app].env[name=DEBUG]","was":{"name":"DEBUG","value":"1"},"after":"[name=A]"},{"path":"spec.containers[name=app].env[name=A]#1.value","was":"second","value":"2nd"},{"path":"spec.containers[name=app].ports[containerPort=8080]","was":{"containerPort":80},"value":{"containerPort":8080}},{"path":"spec.hostPID","was":true}]},{"name":"mirror","edits":[{"path":"spec.containers[name=app].image","was":"nginx","value":"m1.example/docker.io/library/nginx"},{"path":"spec.initContainers[name=agent].image","was":"agent:1","value":"m1.example/docker.io/library/agent:1"}]}]}'
    spec:
      initContainers:
        - name: agent
          image: m1.example/docker.io/library/agent:1
          imagePullPolicy: IfNotPresent
          resources: {}
          terminationMessagePath: /dev/termination-log
          terminationMessagePolicy: File
      containers:
        - name: app
          image: m1.example/docker.io/library/nginx
          args: [--log=<none>]
          env: [{name: A, value: first}, {name: A, value: 2nd}]
          ports: [{containerPort: 8080}]
