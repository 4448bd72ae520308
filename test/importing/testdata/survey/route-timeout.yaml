# No random object is a Route, so only the one beside this policy can test it.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: route-timeout
spec:
  rules:
    - name: timeout
      match:
        any:
          - resources:
              kinds: [mesh.example.com/v1/Route]
      mutate:
        patchStrategicMerge:
          spec:
            +(timeout): 30s
