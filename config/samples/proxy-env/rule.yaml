# Points containers at an HTTP proxy. A variable that a container sets itself is kept.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: proxy-env
spec:
  match:
    kinds: [Workloads, Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      default:
        env:
          - name: HTTP_PROXY
            value: http://proxy.example.com:3128
          - name: HTTPS_PROXY
            value: http://proxy.example.com:3128
          - name: NO_PROXY
            value: localhost,127.0.0.1,10.0.0.0/8,.svc,.cluster.local
