apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: rules-beside-validate
spec:
  rules:
    - name: require-image-tag
      match:
        any:
          - resources:
              kinds: [Pod]
      validate:
        failureAction: Audit
        message: Give each image a tag.
        pattern:
          spec:
            containers:
              - image: "*:*"
    - name: mark
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              matched: "true"
