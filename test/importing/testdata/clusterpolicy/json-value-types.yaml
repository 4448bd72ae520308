apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: json-value-types
spec:
  rules:
    - name: json-value-types
      match:
        any:
          - resources:
              kinds: [Deployment]
      mutate:
        patchesJson6902: |-
          - op: add
            path: /metadata/annotations/replicas
            value: "{{ request.object.spec.replicas || `1` }}"
          - op: add
            path: /spec/minReadySeconds
            value: {{ length(request.object.spec.template.spec.containers) }}
