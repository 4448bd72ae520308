apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: context-config-map
spec:
  rules:
    - name: context-config-map
      match:
        any:
          - resources:
              kinds: [Pod]
      context:
        - name: site
          configMap: {name: site, namespace: platform}
      preconditions:
        all:
          - {key: "{{ site.data.enabled }}", operator: Equals, value: "true"}
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              region: "{{ site.data.region }}"
              +(owner): '{{ site.data."{{ request.namespace }}" || ''nobody'' }}'
---
apiVersion: v1
kind: ConfigMap
metadata: {name: site, namespace: platform}
data: {enabled: "true", region: eu-north, shop: retail}
