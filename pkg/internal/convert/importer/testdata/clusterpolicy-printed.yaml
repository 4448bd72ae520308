cases:
  loops over two lists are one step:
    rule:
      preconditions: {all: [{key: "{{ request.operation || 'BACKGROUND' }}", operator: AnyIn, value: [CREATE]}]}
      mutate:
        foreach:
          - list: request.object.spec.initContainers[]
            patchStrategicMerge: {spec: {initContainers: [{(name): "{{ element.name }}", securityContext: {+(runAsUser): 7}}]}}
          - list: request.object.spec.containers
            patchStrategicMerge: {spec: {containers: [{(name): "{{ element.name }}", securityContext: {+(runAsUser): 7}}]}}
    spec: |
      match:
        kinds: [Pod]
        operations: [CREATE]
      steps:
        - target: Containers
          containers:
            types: [App, Init, Sidecar]
          default:
            securityContext:
              runAsUser: 7
  a pattern of names is a filter:
    rule: {mutate: {patchStrategicMerge: {spec: {containers: [{(name): "app | web-*", tty: true}]}}}}
    notes: [Kyverno moves those that it edits to the front]
    spec: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          containers:
            names: [app, web-*]
          set:
            tty: true
  a fallback of another type:
    rule:
      preconditions: [{key: "{{ request.object.spec.hostNetwork || '' }}", operator: NotEquals, value: true}]
      mutate: {patchStrategicMerge: {metadata: {labels: {a: "no"}}}}
    spec: |
      match:
        kinds: [Pod]
        when: "!object.spec.?hostNetwork.orValue(false)"
      steps:
        - set:
            metadata:
              labels:
                a: "no"
  an exclusion of namespaces is a field:
    rule:
      exclude: {any: [{resources: {namespaces: [kube-*]}}, {subjects: [{kind: User, name: admin}]}]}
      mutate: {patchStrategicMerge: {spec: {tolerations: [{key: spot, operator: Exists}]}}}
    notes: [What the object has in tolerations is kept]
    spec: |
      match:
        kinds: [Pod]
        excludeNamespaces: [kube-*]
        when: request.userInfo.username != 'admin'
      steps:
        - default:
            spec:
              tolerations:
                - key: spot
                  operator: Exists
  a ConfigMap is a lookup:
    rule:
      context: [{name: settings, configMap: {name: site, namespace: platform}}]
      mutate: {patchStrategicMerge: {metadata: {annotations: {zone: "{{ settings.data.zone || '' }}"}}}}
    notes: [ConfigMap in the chart's lookups.kinds, "onError: Deny"]
    spec: |
      match:
        kinds: [Pod]
      variables:
        - name: settings
          lookup:
            kind: ConfigMap
            namespace: platform
            name: site
      steps:
        - set:
            metadata:
              annotations:
                zone: {$cel: "variables.settings.?data.?zone.orValue('')"}
  a move reads before it removes:
    rule: {mutate: {patchesJson6902: "- {op: move, from: /metadata/annotations/a~1b, path: /metadata/annotations/c}"}}
    spec: |
      match:
        kinds: [Pod]
        when: object.metadata.?annotations[?'a/b'].hasValue()
      steps:
        - set:
            metadata:
              annotations:
                c: {$cel: "object.metadata.annotations['a/b']"}
        - remove: ['metadata.annotations["a/b"]']
  escapes give the text itself:
    rule: {mutate: {patchStrategicMerge: {metadata: {annotations: {a: '\{{ x }} \$(Y) ${z}'}}}}}
    spec: |
      match:
        kinds: [Pod]
      steps:
        - set:
            metadata:
              annotations:
                a: "{{ x }} $(Y) ${z}"
  an empty map means something in a custom kind:
    rule:
      match: {resources: {kinds: [example.com/*/Widget]}}
      mutate: {patchesJson6902: "- {op: add, path: /spec/automated, value: {}}"}
    spec: |
      match:
        kinds: [example.com/Widget]
      steps:
        - remove: [spec.automated]
        - default:
            spec:
              automated: {}
  a copy with no schema:
    rule:
      match: {resources: {kinds: [example.com/*/Widget]}}
      mutate: {patchesJson6902: "- {op: copy, from: /spec/a, path: /spec/b}"}
    notes: [If b is a map or a list of named items]
    spec: |
      match:
        kinds: [example.com/Widget]
        when: object.?spec.?a.hasValue()
      steps:
        - set:
            spec:
              b: {$cel: object.spec.a}
  null within text:
    rule: {mutate: {patchStrategicMerge: {metadata: {annotations: {a: "on-{{ request.object.spec.nodeName || null }}"}}}}}
    notes: [Kyverno writes the word null]
    spec: |
      match:
        kinds: [Pod]
        when: has(object.spec.nodeName)
      steps:
        - set:
            metadata:
              annotations:
                a: {$cel: "'on-' + object.spec.nodeName"}
  a constant length:
    rule: {mutate: {patchStrategicMerge: {metadata: {labels: {a: "{{ truncate(request.namespace, `8`) }}"}}}}}
    spec: |
      match:
        kinds: [Pod]
      steps:
        - set:
            metadata:
              labels:
                a:
                  $cel: request.namespace.substring(0, math.least(size(request.namespace), 8))
