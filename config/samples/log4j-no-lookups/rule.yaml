# Forces one variable on every container, even where it came from a ConfigMap.
# It blunts Log4Shell in Log4j 2.10 and later, and is no substitute for upgrading.
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata:
  name: log4j-no-lookups
spec:
  onError: Deny
  match:
    kinds: [Pod]
  steps:
    - target: Containers
      containers:
        types: [App, Init, Sidecar]
      set:
        env:
          - name: LOG4J_FORMAT_MSG_NO_LOOKUPS
            value: "true"
