apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: list-replaced-args
spec:
  rules:
    - name: list-replaced-args
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            containers:
              - (name): "*"
                args: [serve, '--home=\$(HOME)']
