apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: match-subjects
spec:
  background: false
  rules:
    - name: by-user
      match:
        any:
          - resources: {kinds: [ConfigMap]}
            subjects: [{kind: User, name: alice}]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              by-user: "true"
    - name: by-group
      match:
        any:
          - resources: {kinds: [ConfigMap]}
            subjects: [{kind: Group, name: admins}, {kind: ServiceAccount, name: deployer, namespace: ci}]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              by-group: "true"
    - name: not-developers
      match:
        any:
          - resources: {kinds: [Secret]}
      exclude:
        any:
          - subjects: [{kind: Group, name: developers}]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              not-developers: "true"
