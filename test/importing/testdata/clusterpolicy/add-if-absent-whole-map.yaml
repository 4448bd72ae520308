# +(key) asks for the whole key, so a map or a list that is there gains nothing.
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: add-if-absent-whole-map
spec:
  rules:
    - name: add-if-absent-whole-map
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        patchStrategicMerge:
          spec:
            +(nodeSelector):
              pool: general
              kubernetes.io/arch: amd64
            +(tolerations):
              - {key: dedicated, operator: Equal, value: gpu, effect: NoSchedule}
            securityContext:
              +(seccompProfile):
                type: RuntimeDefault
