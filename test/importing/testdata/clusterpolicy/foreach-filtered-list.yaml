differs: {keepsOrder: [volumes]}
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-filtered-list
spec:
  rules:
    - name: foreach-filtered-list
      match:
        any:
          - resources:
              kinds: [Pod]
      mutate:
        foreach:
          - list: request.object.spec.volumes[?emptyDir.medium == 'Memory'] || `[]`
            patchStrategicMerge:
              spec:
                volumes:
                  - name: "{{ element.name }}"
                    emptyDir:
                      sizeLimit: 64Mi
