# What the built-in admission plugins look up. Each worker's namespace gets the accounts.
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: low}, value: 10}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000}
- {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: patient}, value: 20, preemptionPolicy: Never}
- {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: plain}, handler: plain}
- apiVersion: node.k8s.io/v1
  kind: RuntimeClass
  metadata: {name: sandbox}
  handler: sandbox
  overhead: {podFixed: {cpu: 250m}}
  scheduling:
    nodeSelector: {example.com/sandbox: "true"}
    tolerations: [{key: example.com/sandbox, operator: Exists}]
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: builder}, imagePullSecrets: [{name: registry}]}
- {apiVersion: v1, kind: ServiceAccount, metadata: {name: tokenless}, automountServiceAccountToken: false}
