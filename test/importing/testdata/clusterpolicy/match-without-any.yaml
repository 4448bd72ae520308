apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-without-any
spec:
  rules:
    - name: match-without-any
      match:
        resources:
          kinds: [Secret]
          annotations: {example.com/inject: "e*"}
      exclude:
        resources:
          namespaces: [kube-system]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
