apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: variable-text-functions
spec:
  rules:
    - name: variable-text-functions
      match:
        any:
          - resources:
              kinds: [Service, Secret]
      mutate:
        patchStrategicMerge:
          metadata:
            annotations:
              upper: "{{ to_upper(request.object.metadata.name) }}"
              lower: "{{ request.object.metadata.labels.app || 'None' | to_lower(@) }}"
              first-part: "{{ split(request.namespace, '-') | [0] }}"
              short: "{{ truncate(request.object.metadata.name, `4`) }}"
              trimmed: "{{ trim_prefix(request.namespace, 'prod-') }}"
              letters: "{{ regex_replace_all('-[0-9]+$', request.object.metadata.name, '') }}"
              encoded: "{{ base64_encode(request.namespace) }}"
