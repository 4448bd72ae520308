apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: rules-see-earlier-edits
spec:
  rules:
    - name: default-team
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(team): platform
    - name: copy-team
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              contact: "{{ request.object.metadata.labels.team }}@example.com"
    - name: select-team
      match:
        any:
          - resources:
              kinds: [ConfigMap]
              selector: {matchLabels: {team: platform}}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              shared: "true"
