apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-items
spec:
  rules:
    - name: foreach-items
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        foreach:
          - list: items(request.object.metadata.labels || `{}`, 'key', 'value')
            preconditions:
              all:
                - {key: "{{ equal_fold(element.key, 'TEAM') }}", operator: Equals, value: false}
            patchStrategicMerge:
              metadata:
                annotations:
                  "{{ element.key }}": "was-{{ element.value }}"
