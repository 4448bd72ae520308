apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-context
spec:
  rules:
    - name: foreach-context
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.containers
            context:
              - name: limit
                variable:
                  jmesPath: element.resources.limits.memory
                  default: 256Mi
            patchStrategicMerge:
              spec:
                containers:
                  - name: "{{ element.name }}"
                    resources:
                      requests:
                        memory: "{{ limit }}"
