# Each pass would encode the value once more.
refused: again
---
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: never-settles
spec:
  rules:
    - name: never-settles
      match:
        any:
          - resources:
              kinds: [ConfigMap]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              note: "{{ base64_encode(request.object.metadata.annotations.note || 'none') }}"
