apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: context-variables
spec:
  rules:
    - name: context-variables
      match:
        any:
          - resources:
              kinds: [Pod]
      context:
        - name: pools
          variable:
            value: {prod: reserved, dev: spot}
        - name: environment
          variable:
            jmesPath: request.object.metadata.labels.env
            default: dev
        - name: pool
          variable:
            jmesPath: pools."{{ environment }}" || 'general'
      preconditions:
        all:
          - {key: "{{ environment }}", operator: NotEquals, value: ""}
      mutate:
        patchStrategicMerge:
          spec:
            nodeSelector:
              +(pool): "{{ pool }}"
