# Mutations of the type ApplyConfiguration.
objects:
  - &pods
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]
  - &configmaps
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}]
  - &deployments
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
  - &workloads
    resourceRules: [{apiGroups: ["", apps, batch], apiVersions: [v1], resources: [pods, deployments, cronjobs], operations: [CREATE, UPDATE]}]
  - &gadgets
    resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [gadgets], operations: [CREATE, UPDATE]}]
  - &label
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{metadata: Object.metadata{labels: {'seen': 'yes'}}}"

cases:
  constants:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{
                metadata: Object.metadata{labels: Object.metadata.labels{tier: 'web'}, finalizers: ['example.com/keep']},
                spec: Object.spec{enableServiceLinks: false, terminationGracePeriodSeconds: 45}
              }
    rules: |
      match:
        kinds: [Pod]
      steps:
        - set:
            metadata:
              labels:
                tier: web
              finalizers: [example.com/keep]
            spec:
              enableServiceLinks: false
              terminationGracePeriodSeconds: 45

  each way to keep a value is a default:
    alsoInKyverno: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{
                metadata: Object.metadata{labels: {
                  'team': has(object.metadata.labels) && 'team' in object.metadata.labels ? string(object.metadata.labels['team']) : 'none',
                  'example.com/owner': string(object.metadata.?labels[?'example.com/owner'].orValue('nobody'))
                }},
                spec: Object.spec{
                  automountServiceAccountToken: !has(object.spec.automountServiceAccountToken) ? false : object.spec.automountServiceAccountToken,
                  securityContext: Object.spec.securityContext{
                    fsGroup: object.spec.?securityContext.?fsGroup.hasValue() ? object.spec.securityContext.fsGroup : 2000
                  }
                }
              }
    rules: |
      match:
        kinds: [Pod]
      steps:
        - default:
            metadata:
              labels:
                team: none
                example.com/owner: nobody
            spec:
              automountServiceAccountToken: false
              securityContext:
                fsGroup: 2000

  a match condition that a default tests by itself:
    spec:
      matchConstraints: *configmaps
      matchConditions:
        - name: c1
          expression: |
            !has(object.metadata.annotations) || !object.metadata.annotations.exists(k, k == 'owner')
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{annotations: {'owner': 'platform'}}}
    rules: |
      match:
        kinds: [ConfigMap]
      steps:
        - default:
            metadata:
              annotations:
                owner: platform

  a default that two labels share keeps its condition:
    spec:
      matchConstraints: *configmaps
      matchConditions:
        - name: c1
          expression: |
            !object.metadata.?labels.?team.hasValue()
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'team': 'none', 'tier': 'db'}}}
    rules: |
      match:
        kinds: [ConfigMap]
        when: "!object.metadata.?labels.?team.hasValue()"
      steps:
        - default:
            metadata:
              labels:
                team: none
        - set:
            metadata:
              labels:
                tier: db

  branches:
    spec:
      matchConstraints: *deployments
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              object.metadata.?labels.?env.orValue('') == 'prod'
                ? Object{spec: Object.spec{minReadySeconds: 30, revisionHistoryLimit: 10}}
                : object.metadata.?labels.?env.orValue('') == 'dev' ? Object{spec: Object.spec{revisionHistoryLimit: 1}} : Object{}
    rules: |
      match:
        kinds: [Deployment]
      steps:
        - when: object.metadata.?labels.?env.orValue('') == 'prod'
          set:
            spec:
              minReadySeconds: 30
              revisionHistoryLimit: 10
        - when: object.metadata.?labels.?env.orValue('') == 'dev'
          set:
            spec:
              revisionHistoryLimit: 1

  a conditional between scalars stays a value:
    spec:
      matchConstraints: *deployments
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{revisionHistoryLimit: object.metadata.namespace.startsWith('prod-') ? 10 : 2}}
    rules: |
      match:
        kinds: [Deployment]
      steps:
        - set:
            spec:
              revisionHistoryLimit: {$cel: "request.namespace.startsWith('prod-') ? 10 : 2"}

  tests of the kind are folded:
    spec:
      matchConstraints: *workloads
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              object.kind == 'Pod' ? Object{spec: Object.spec{subdomain: 'apps'}} :
              object.kind == 'CronJob'
                ? Object{spec: Object.spec{jobTemplate: Object.spec.jobTemplate{spec: Object.spec.jobTemplate.spec{
                    template: Object.spec.jobTemplate.spec.template{spec: Object.spec.jobTemplate.spec.template.spec{subdomain: 'apps'}}}}}}
                : Object{spec: Object.spec{template: Object.spec.template{spec: Object.spec.template.spec{subdomain: 'apps'}}}}
    rules: |
      match:
        kinds: [Pod, Deployment, CronJob]
      steps:
        - target: Pod
          set:
            spec:
              subdomain: apps

  a loop over containers:
    alsoInKyverno: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{
                containers: object.spec.containers.filter(c, !c.name.endsWith('proxy')).map(c, Object.spec.containers{
                  name: c.name, workingDir: has(c.workingDir) ? c.workingDir : '/work'
                }),
                initContainers: has(object.spec.initContainers) ? object.spec.initContainers.filter(self, !self.name.endsWith('proxy')).map(pod,
                  Object.spec.initContainers{name: pod.name, workingDir: pod.?workingDir.orValue('/work')}) : []
              }}
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          containers:
            excludeNames: ["*proxy"]
            types: [App, Init, Sidecar]
          default:
            workingDir: /work

  a loop inside a loop:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{containers: object.spec.containers.filter(c, c.name == 'app').map(c, Object.spec.containers{
                name: c.name,
                volumeMounts: c.?volumeMounts.orValue([]).map(m, Object.spec.containers.volumeMounts{mountPath: m.mountPath, readOnly: true})
              })}}
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          containers:
            names: [app]
          each: volumeMounts
          set:
            readOnly: true

  the first container:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{containers: [Object.spec.containers{name: object.spec.containers[0].name, stdin: true}]}}
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          when: self.name == object.spec.containers[0].name
          set:
            stdin: true

  a new item goes last:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{initContainers: [Object.spec.initContainers{name: 'setup', image: 'setup:1', workingDir: '/' + request.namespace}]}}
    rules: |
      match:
        kinds: [Pod]
      steps:
        - set:
            spec:
              initContainers:
                - name: setup
                  image: setup:1
                  workingDir: {$cel: "'/' + request.namespace"}

  items before the whole list go first:
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            object.spec.containers.all(c, c.name != 'first')
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{containers: [
                Object.spec.containers{name: 'first', image: 'a:1'}, Object.spec.containers{name: 'second', image: 'b:1'}
              ] + object.spec.containers.map(c, Object.spec.containers{name: c.name})}}
    rules: |
      match:
        kinds: [Pod]
        when: "!(object.spec.containers.exists(c, c.name == 'first'))"
      steps:
        - default:
            spec:
              containers:
                - name: first
                  image: a:1
                - name: second
                  image: b:1
          position: First

  several items are not moved:
    differs: 'env\[\*\]\.name'
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, env: [
                Object.spec.containers.env{name: 'ZONE', value: 'a'}, Object.spec.containers.env{name: 'REGION', value: 'eu'}
              ]})}}
    rules: |
      # Where a list already has some of these items, the API server also moves them into this order. This rule moves none.
      # Setting value removes valueFrom, so that the object stays valid.
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          set:
            env:
              - name: ZONE
                value: a
              - name: REGION
                value: eu

  a computed list:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{hostAliases: object.spec.containers.filter(c, c.name == 'app').map(c,
                Object.spec.hostAliases{ip: '192.0.2.1'})}}
    rules: |
      # Where a list already has some of these items, the API server also moves them into this order. This rule moves none.
      match:
        kinds: [Pod]
      steps:
        - set:
            spec:
              hostAliases:
                $cel: "object.spec.containers.filter(c, c.name == 'app').map(c, dyn({'ip': '192.0.2.1'}))"

  a computed key and an optional value:
    spec:
      matchConstraints: *configmaps
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{
                annotations: {'example.com/in-' + request.namespace: 'yes'},
                labels: {?'owner': object.metadata.?labels.?team}
              }}
    rules: |
      match:
        kinds: [ConfigMap]
      steps:
        - set:
            metadata:
              annotations: {$cel: "{'example.com/in-' + request.namespace: 'yes'}"}
              labels:
                owner: {$cel: "object.metadata.?labels.?team"}

  a later mutation sees an earlier one, also through a variable:
    alsoInKyverno: true
    spec:
      matchConstraints: *configmaps
      variables:
        - name: team
          expression: |
            string(object.metadata.?labels.?team.orValue(''))
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'team': variables.team == '' ? 'none' : variables.team}}}
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{annotations: {'owner': variables.team, 'note': 'of ' + variables.team}}}
    rules: |
      match:
        kinds: [ConfigMap]
      steps:
        - when: object.metadata.?labels.?team.orValue('') == ''
          set:
            metadata:
              labels:
                team: none
        - set:
            metadata:
              annotations:
                owner: {$cel: "object.metadata.?labels.?team.orValue('')"}
                note: {$cel: "'of ' + object.metadata.?labels.?team.orValue('')"}

  a long variable that is used twice is kept:
    spec:
      matchConstraints: *pods
      variables:
        - name: names
          expression: |
            object.spec.containers.filter(c, c.name != 'proxy').map(c, c.name).join(',')
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{annotations: {'apps': variables.names, 'note': 'runs ' + variables.names}}}
    rules: |
      match:
        kinds: [Pod]
      variables:
        - name: names
          expression: object.spec.containers.filter(c, c.name != 'proxy').map(c, c.name).join(',')
      steps:
        - set:
            metadata:
              annotations:
                apps: {$cel: variables.names}
                note: {$cel: "'runs ' + variables.names"}

  a custom kind:
    offline: true
    spec:
      matchConstraints: *gadgets
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{size: object.spec.?size.orValue(3), parts: [Object.spec.parts{name: 'lid', count: 1}]}}
    rules: |
      match:
        kinds: [example.com/Gadget]
      steps:
        - default:
            spec:
              size: 3
        - set:
            spec:
              parts:
                - name: lid
                  count: 1

  an atomic list:
    alwaysFails: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{tolerations: [Object.spec.tolerations{key: 'a', operator: 'Exists'}]}}
    refused: "spec.mutations[0].applyConfiguration.expression: it always fails, because an ApplyConfiguration may not have spec.tolerations, which is atomic"

  an atomic map:
    alwaysFails: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{nodeSelector: {'disk': 'ssd'}}}
    refused: "spec.nodeSelector, which is atomic"

  an atomic list in a new item:
    alwaysFails: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{containers: [Object.spec.containers{name: 'a', image: 'a', args: ['-v']}]}}
    refused: "spec.containers[*].args, which is atomic"

  an atomic struct:
    alwaysFails: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{imagePullSecrets: [Object.spec.imagePullSecrets{name: 'a'}]}}
    refused: "spec.imagePullSecrets[*], which is atomic"

  an atomic list of a custom kind:
    spec:
      matchConstraints: *gadgets
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{tags: ['a']}}
    refused: "spec.tags, which is atomic"

  a wrong type name:
    alwaysFails: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.metadata{hostname: 'a'}}
    refused: "it has Object.metadata{\u2026} where Object.spec{\u2026} belongs"

  an unknown field:
    alwaysFails: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{hostnam: 'a'}}
    refused: "it writes spec.hostnam, which a Pod cannot have"

  a null:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{hostname: null}}
    refused: "it writes null to spec.hostname"

  a value that grows in each pass:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, image: 'mirror/' + c.image})}}
    refused: "again each time that it runs"

  lists of several types are joined:
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            (object.spec.containers + object.spec.?initContainers.orValue([]) + object.spec.?ephemeralContainers.orValue([])).exists(c, c.image.contains('nginx')) &&
            object.spec.?priorityClassName.orValue(null) == null
      mutations: *label
    rules: |
      match:
        kinds: [Pod]
        when: (object.spec.containers + object.spec.?initContainers.orValue([]) + dyn(object.spec.?ephemeralContainers.orValue([]))).exists(c, c.image.contains('nginx')) && !has(object.spec.priorityClassName)
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  a loop that leaves a key out:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{containers: object.spec.containers.map(c, Object.spec.containers{name: c.name,
                ports: c.ports.map(p, Object.spec.containers.ports{containerPort: p.containerPort, hostPort: 80})})}}
    refused: "does not give each item all its own keys"
