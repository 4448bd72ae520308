# Kyverno stops after the first rule that changes something, so a second call would run the second rule.
refused: spec.applyRules
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: rules-apply-one
spec:
  applyRules: One
  rules:
    - name: public
      match:
        any:
          - resources:
              kinds: [Service]
      preconditions:
        all:
          - {key: "{{ request.object.spec.type || 'ClusterIP' }}", operator: Equals, value: LoadBalancer}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              public: "true"
    - name: private
      match:
        any:
          - resources:
              kinds: [Service]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              private: "true"
