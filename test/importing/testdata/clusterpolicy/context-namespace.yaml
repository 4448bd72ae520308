apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: context-namespace
spec:
  rules:
    - name: context-namespace
      match:
        any:
          - resources:
              kinds: [Pod]
      context:
        - name: team
          apiCall:
            urlPath: /api/v1/namespaces/{{ request.namespace }}
            jmesPath: metadata.labels.team || 'none'
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(team): "{{ team }}"
