# Kyverno takes a rule with such a name for one that it has generated, and generates none from it.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: autogen-rule-name
spec:
  rules:
    - name: autogen-mark
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
