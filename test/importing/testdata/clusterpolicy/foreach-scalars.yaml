apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata:
  name: foreach-scalars
spec:
  rules:
    - name: foreach-scalars
      match:
        any:
          - resources:
              kinds: [Ingress]
      mutate:
        foreach:
          - list: request.object.spec.tls[]
            foreach:
              - list: element.hosts
                patchesJson6902: |-
                  - op: replace
                    path: /spec/tls/{{ elementIndex0 }}/hosts/{{ elementIndex1 }}
                    value: "{{ replace_all(element1, '.old.example.org', '.example.com') }}"
