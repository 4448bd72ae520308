apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: precondition-sets
spec:
  rules:
    - name: any-in
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ request.object.spec.containers[].name }}"
            operator: AnyIn
            value: [proxy, "*-agent"]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              any-in: "true"
    - name: all-in
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ request.object.spec.containers[].name }}"
            operator: AllIn
            value: [app, web, worker, proxy]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              all-in: "true"
    - name: any-not-in
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: "{{ request.object.spec.containers[].image }}"
            operator: AnyNotIn
            value: ["docker.io/*", "nginx*"]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              any-not-in: "true"
    - name: all-not-in
      match:
        any:
          - resources:
              kinds: [Pod]
      preconditions:
        all:
          - key: [NET_RAW, NET_ADMIN]
            operator: AllNotIn
            value: "{{ request.object.spec.containers[].securityContext.capabilities.add[] }}"
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              all-not-in: "true"
