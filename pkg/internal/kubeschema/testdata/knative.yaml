# Every entry of Knative's config-defaults and config-features that makes its webhook
# fill in a field, and those that the templates below need in order to be valid.
settings:
  - enable-service-links=false
  - revision-idle-timeout-seconds=60
  - revision-response-start-timeout-seconds=60
  - revision-cpu-request=100m
  - revision-cpu-limit=1
  - revision-memory-request=100M
  - revision-memory-limit=200M
  - revision-ephemeral-storage-request=500M
  - revision-ephemeral-storage-limit=750M
  - secure-pod-defaults=enabled
  - multi-container-probing=enabled
  - kubernetes.podspec-fieldref=enabled
  - kubernetes.podspec-init-containers=enabled

# Valid templates that leave out as much as they can.
templates:
  - spec:
      containers: [{image: hello}]
  - spec:
      containers:
        - image: hello
          ports: [{name: h2c}]
          readinessProbe: {grpc: {}, periodSeconds: 5}
          livenessProbe: {grpc: {}}
          startupProbe: {grpc: {}}
  - spec:
      containers:
        - image: hello
          readinessProbe: {httpGet: {path: /ready}}
          livenessProbe: {httpGet: {path: /live}}
          startupProbe: {httpGet: {path: /started}}
  - spec:
      containers:
        - image: hello
          ports: [{containerPort: 80}]
          livenessProbe: {tcpSocket: {}}
          startupProbe: {tcpSocket: {}}
          env: [{name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
          volumeMounts: [{name: limits, mountPath: /limits}]
        - image: sidecar
      initContainers:
        - image: setup
          ports: [{containerPort: 80}]
          env: [{name: CPUS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
          volumeMounts: [{name: limits, mountPath: /limits, readOnly: true}]
      volumes:
        - name: limits
          projected:
            sources:
              - downwardAPI:
                  items: [{path: cpus, resourceFieldRef: {containerName: hello, resource: limits.cpu}}]
