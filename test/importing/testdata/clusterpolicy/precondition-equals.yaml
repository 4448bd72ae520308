apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-equals
spec:
  rules:
    - name: precondition-equals
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ request.object.metadata.labels.team || '' }}"
            operator: NotEquals
            value: ""
        any:
          - key: "{{ request.namespace }}"
            operator: Equals
            value: prod-*
          - key: "{{ request.object.spec.hostNetwork || `false` }}"
            operator: Equals
            value: true
          - key: '{{ request.object.metadata.annotations."example.com/inject" || '''' }}'
            operator: Equals
            value: "true"
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              watched: "true"
