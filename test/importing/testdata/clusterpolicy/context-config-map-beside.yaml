apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: context-config-map-beside
spec:
  rules:
    - name: context-config-map-beside
      match:
        any:
          - resources:
              kinds: [Service]
      context:
        - name: defaults
          configMap: {name: defaults, namespace: "{{ request.namespace }}"}
      mutate:
        patchStrategicMerge:
          metadata:
            labels:
              +(team): "{{ defaults.data.team }}"
---
apiVersion: v1
kind: ConfigMap
metadata: {name: defaults, namespace: shop}
data: {team: retail}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: defaults, namespace: default}
data: {team: platform}
