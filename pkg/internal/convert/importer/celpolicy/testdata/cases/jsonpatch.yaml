# Mutations of the type JSONPatch.
objects:
  - &deployments
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
  - &configmaps
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}]
  - &pods
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]
  - &ingresses
    resourceRules: [{apiGroups: [networking.k8s.io], apiVersions: [v1], resources: [ingresses], operations: [CREATE, UPDATE]}]
  - &gadgets
    resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [gadgets], operations: [CREATE, UPDATE]}]
  - &label
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{metadata: Object.metadata{labels: {'seen': 'yes'}}}"

cases:
  a chain that creates parents:
    alsoInKyverno: true
    spec:
      matchConstraints: *deployments
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              !has(object.spec.template.metadata.annotations)
                ? [JSONPatch{op: 'add', path: '/spec/template/metadata/annotations', value: {'example.com/inject': 'true'}}]
                : [JSONPatch{op: 'add', path: '/spec/template/metadata/annotations/' + jsonpatch.escapeKey('example.com/inject'), value: 'true'}]
    rules: |
      match:
        kinds: [Deployment]
      steps:
        - target: Pod
          set:
            metadata:
              annotations:
                example.com/inject: "true"

  an entry for each key of a map:
    alsoInKyverno: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.metadata.labels.filter(k, k != 'app').map(k,
                JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey(k), value: object.metadata.labels[k]})
    rules: |
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      match:
        kinds: [Pod]
      steps:
        - set:
            metadata:
              annotations:
                $cel: "object.metadata.?labels.orValue({}).transformMapEntry(k, _, k != 'app', {k: object.metadata.labels[k]})"

  several appends that each search the list:
    alsoInKyverno: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              ['spot', 'arm'].filter(key, !object.spec.tolerations.exists(t, has(t.key) && t.key == key))
                .map(key, JSONPatch{op: 'add', path: '/spec/tolerations/-', value: {'key': key, 'operator': 'Exists'}})
    rules: |
      # A condition here also sees what a later step writes, since rules run until the object settles.
      match:
        kinds: [Pod]
      steps:
        - when: "!(object.spec.?tolerations.orValue([]).exists(t, t.?key.orValue('') == 'spot'))"
          default:
            spec:
              tolerations:
                - key: spot
                  operator: Exists
        - when: "!(object.spec.?tolerations.orValue([]).exists(t, t.?key.orValue('') == 'arm'))"
          default:
            spec:
              tolerations:
                - key: arm
                  operator: Exists

  a path from format:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.transformList(i, c, JSONPatch{op: 'add', path: '/spec/containers/%d/%s'.format([i, 'workingDir']), value: '/work'})
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          set:
            workingDir: /work

  an entry for each key and value of the params:
    bindings: [{paramRef: {name: site, namespace: shop, parameterNotFoundAction: Deny}}]
    spec:
      paramKind: {apiVersion: v1, kind: ConfigMap}
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              params.data.transformList(k, v, JSONPatch{op: 'add', path: '/metadata/labels/site-' + k, value: v})
    rules: |
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      # It needs ConfigMap in the chart's lookups.kinds.
      match:
        kinds: [Pod]
      variables:
        - name: params
          lookup:
            kind: ConfigMap
            namespace: shop
            name: site
      steps:
        - set:
            metadata:
              labels:
                $cel: "variables.params.?data.orValue({}).transformMapEntry(k, v, {'site-' + k: v})"

  a parent in one mutation, and a default in the next:
    spec:
      matchConstraints: *configmaps
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              has(object.metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {}}]
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              has(object.metadata.labels) && 'team' in object.metadata.labels ? [] : [JSONPatch{op: 'add', path: '/metadata/labels/team', value: 'none'}]
    rules: |
      match:
        kinds: [ConfigMap]
      steps:
        - default:
            metadata:
              labels:
                team: none

  a parent and its keys in one patch:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              (has(object.spec.nodeSelector) ? [] : [JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {}}]) +
              ['disk', 'example.com/pool'].map(key, JSONPatch{op: 'add', path: '/spec/nodeSelector/' + jsonpatch.escapeKey(key), value: 'fast'})
    rules: |
      match:
        kinds: [Pod]
      steps:
        - set:
            spec:
              nodeSelector:
                disk: fast
                example.com/pool: fast

  a second add of a parent replaces the first:
    spec:
      matchConstraints: *configmaps
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              (has(object.metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {'team': 'a'}}]) +
              (has(object.metadata.labels) ? [] : [JSONPatch{op: 'add', path: '/metadata/labels', value: {'tier': 'b'}}])
    rules: |
      match:
        kinds: [ConfigMap]
        when: "!has(object.metadata.labels)"
      steps:
        - default:
            metadata:
              labels:
                team: a
        - remove: [metadata.labels]
        - set:
            metadata:
              labels:
                tier: b

  an add replaces a whole map or list:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/nodeSelector', value: {'disk': 'ssd'}},
               JSONPatch{op: 'add', path: '/spec/tolerations', value: [{'key': 'spot', 'operator': 'Exists'}]}]
    rules: |
      match:
        kinds: [Pod]
      steps:
        - remove: [spec.nodeSelector, spec.tolerations]
        - set:
            spec:
              nodeSelector:
                disk: ssd
        - default:
            spec:
              tolerations:
                - key: spot
                  operator: Exists

  an append of what is missing:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              !has(object.spec.imagePullSecrets) ? [JSONPatch{op: 'add', path: '/spec/imagePullSecrets', value: [{'name': 'registry'}]}] :
              object.spec.imagePullSecrets.filter(s, s.name == 'registry').size() == 0
                ? [JSONPatch{op: 'add', path: '/spec/imagePullSecrets/0', value: Object.spec.imagePullSecrets{name: 'registry'}}] : []
    rules: |
      match:
        kinds: [Pod]
      steps:
        - default:
            spec:
              imagePullSecrets:
                - name: registry
          position: First

  an append with no test:
    differs: tolerations
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              (has(object.spec.tolerations) ? [] : [JSONPatch{op: 'add', path: '/spec/tolerations', value: []}]) +
              [JSONPatch{op: 'add', path: '/spec/tolerations/-', value: {'key': 'spot', 'operator': 'Exists'}}]
    rules: |
      # Where tolerations already has the item, the API server adds it a second time. This rule updates the one that is there.
      match:
        kinds: [Pod]
      steps:
        - set:
            spec:
              tolerations:
                - key: spot
                  operator: Exists

  an append to args:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/containers/0/args/-', value: '--level'}, JSONPatch{op: 'add', path: '/spec/containers/0/args/-', value: 'debug-1'}]
    rules: |
      # Where args already has all that this adds, the API server adds it a second time. This rule does not.
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          when: self.name == object.spec.containers[0].name && (!('--level' in self.?args.orValue([])) || !('debug-1' in self.args))
          set:
            args: {$cel: "self.?args.orValue([]) + ['--level', 'debug-1']"}

  an append to a list of objects that has no identity:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              has(object.spec.affinity) ? [] : [JSONPatch{op: 'add', path: '/spec/affinity', value: {'nodeAffinity': {'preferredDuringSchedulingIgnoredDuringExecution': []}}}]
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/affinity/nodeAffinity/preferredDuringSchedulingIgnoredDuringExecution/-', value: {
                'weight': dyn(7), 'preference': dyn({'matchExpressions': [{'key': 'spot', 'operator': 'Exists'}]})}}]
    rules: |
      # Where preferredDuringSchedulingIgnoredDuringExecution already has all that this adds, the API server adds it a second
      # time. This rule does not.
      match:
        kinds: [Pod]
      steps:
        - when: "!(dyn({'weight': dyn(7), 'preference': dyn({'matchExpressions': [{'key': 'spot', 'operator': 'Exists'}]})}) in object.spec.?affinity.?nodeAffinity.?preferredDuringSchedulingIgnoredDuringExecution.orValue([]))"
          set:
            spec:
              affinity:
                nodeAffinity:
                  preferredDuringSchedulingIgnoredDuringExecution:
                    $cel: "object.spec.?affinity.?nodeAffinity.?preferredDuringSchedulingIgnoredDuringExecution.orValue([]) + dyn([{'weight': dyn(7), 'preference': dyn({'matchExpressions': [{'key': 'spot', 'operator': 'Exists'}]})}])"

  each way to loop with an index:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.map(c, JSONPatch{op: 'add', path: '/spec/containers/' + string(object.spec.containers.indexOf(c)) + '/stdin', value: true})
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.transformList(i, c, !has(c.workingDir), JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/workingDir', value: '/' + c.name})
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.?initContainers.orValue([]).map(c, object.spec.initContainers.map(d, d.name).indexOf(c.name)).map(i,
                object.spec.initContainers[i].image.contains('nginx') ? JSONPatch{op: 'add', path: '/spec/initContainers/' + string(i) + '/tty', value: true} : null
              ).filter(p, p != null)
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          set:
            stdin: true
        - target: Containers
          default:
            workingDir: {$cel: "'/' + self.name"}
        - target: Containers
          containers:
            images: ["*nginx*"]
            types: [Init, Sidecar]
          set:
            tty: true

  a loop over a range:
    onlyKyverno: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              lists.range(size(object.spec.containers)).map(i, (has(object.spec.containers[i].securityContext) ? [] :
                [JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/securityContext', value: {}}]) +
                [JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/securityContext/readOnlyRootFilesystem', value: true}]
              ).flatten()
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          set:
            securityContext:
              readOnlyRootFilesystem: true

  replace the item or else append it:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.transformList(i, c,
                !has(c.env) ? JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/env', value: [{'name': 'TZ', 'value': 'UTC'}]} :
                c.env.map(e, e.name).indexOf('TZ') < 0 ? JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/env/-', value: {'name': 'TZ', 'value': 'UTC'}} :
                JSONPatch{op: 'replace', path: '/spec/containers/' + string(i) + '/env/' + string(c.env.map(e, e.name).indexOf('TZ')), value: {'name': 'TZ', 'value': 'UTC'}})
    rules: |
      # If env has 'TZ' twice, the API server edits only the first. This rule edits both.
      # Setting value removes valueFrom, so that the object stays valid.
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          set:
            env:
              - name: TZ
                value: UTC

  an item that is found by its name:
    spec:
      matchConstraints: *pods
      variables:
        - name: at
          expression: |
            object.spec.containers.map(c, c.name).indexOf('proxy')
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              variables.at >= 0 ? [JSONPatch{op: 'replace', path: '/spec/containers/' + string(variables.at) + '/image', value: 'proxy:2'}] : []
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          containers:
            names: [proxy]
          set:
            image: proxy:2

  a list that is made of its own items:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.transformList(i, c, JSONPatch{
                op: has(c.env) ? 'replace' : 'add', path: '/spec/containers/' + string(i) + '/env',
                value: [dyn({'name': 'TZ', 'value': 'UTC'})] + (has(c.env) ? c.env.filter(e, e.name != 'TZ' && e.name != 'DEBUG') : [])})
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          remove: ["env[name=TZ]", "env[name=DEBUG]"]
        - target: Containers
          default:
            env:
              - name: TZ
                value: UTC
          position: First

  keep some items, or remove the list if none is left:
    spec:
      matchConstraints: *pods
      variables:
        - name: kept
          expression: |
            object.spec.tolerations.filter(t, t.?operator.orValue('') != 'Exists')
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              !has(object.spec.tolerations) ? [] : size(variables.kept) > 0
                ? [JSONPatch{op: 'replace', path: '/spec/tolerations', value: variables.kept}] : [JSONPatch{op: 'remove', path: '/spec/tolerations'}]
    rules: |
      match:
        kinds: [Pod]
      steps:
        - remove: ["spec.tolerations[operator=Exists]"]

  a guarded remove:
    spec:
      matchConstraints: *configmaps
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              (has(object.metadata.annotations) && 'example.com/size' in object.metadata.annotations
                ? [JSONPatch{op: 'remove', path: '/metadata/annotations/example.com~1size'}] : []) +
              (has(object.metadata.labels) && has(object.metadata.labels.tier) ? [JSONPatch{op: 'remove', path: '/metadata/labels/tier'}] : [])
    rules: |
      match:
        kinds: [ConfigMap]
      steps:
        - remove: ['metadata.annotations["example.com/size"]', metadata.labels.tier]

  a test guards the whole patch:
    spec:
      matchConstraints: *deployments
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/minReadySeconds', value: 9},
               JSONPatch{op: 'test', path: '/spec/replicas', value: 1},
               JSONPatch{op: 'replace', path: '/spec/replicas', value: 2}]
    rules: |
      match:
        kinds: [Deployment]
        when: object.spec.?replicas.orValue(0) == 1
      steps:
        - set:
            spec:
              minReadySeconds: 9
              replicas: 2

  a move:
    spec:
      matchConstraints: *configmaps
      matchConditions:
        - name: c1
          expression: |
            object.metadata.?labels.?team.hasValue()
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'move', from: '/metadata/labels/team', path: '/metadata/labels/owner'}]
    rules: |
      match:
        kinds: [ConfigMap]
        when: object.metadata.?labels.?team.hasValue()
      steps:
        - set:
            metadata:
              labels:
                owner: {$cel: object.metadata.labels.team}
        - remove: [metadata.labels.team]

  an edit reads what a later step removes:
    spec:
      matchConstraints: *configmaps
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.metadata.?annotations.?note.hasValue() && has(object.data) ? [
                JSONPatch{op: 'remove', path: '/metadata/annotations/note'},
                JSONPatch{op: 'add', path: '/data/note', value: object.metadata.annotations.note}] : []
    rules: |
      match:
        kinds: [ConfigMap]
        when: object.metadata.?annotations.?note.hasValue() && has(object.data)
      steps:
        - set:
            data:
              note: {$cel: object.metadata.annotations.note}
        - remove: [metadata.annotations.note]

  a loop over another list:
    spec:
      matchConstraints: *ingresses
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.rules.transformList(i, r, has(r.host) && r.host.endsWith('.corp'),
                JSONPatch{op: 'replace', path: '/spec/rules/' + string(i) + '/host', value: r.host.replace('.corp', '.example.com')})
    rules: |
      match:
        kinds: [Ingress]
      steps:
        - each: spec.rules
          when: self.?host.orValue('').endsWith('.corp')
          set:
            host: {$cel: "self.host.replace('.corp', '.example.com')"}

  a key for each container:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              (has(object.metadata.annotations) ? [] : [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}]) +
              object.spec.containers.map(c, JSONPatch{op: 'add', path: '/metadata/annotations/' + jsonpatch.escapeKey('image.example.com/' + c.name), value: c.image})
    rules: |
      match:
        kinds: [Pod]
      steps:
        - set:
            metadata:
              annotations:
                $cel: "object.spec.containers.transformMapEntry(_, item, {'image.example.com/' + item.name: item.image})"

  a guard inside a condition is kept:
    alsoInKyverno: true
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            object.spec.containers.exists(c, has(c.resources) && has(c.resources.limits) && 'memory' in c.resources.limits ||
              has(c.env) && c.env.exists(e, e.name == 'DEBUG'))
      mutations: *label
    rules: |
      match:
        kinds: [Pod]
        when: object.spec.containers.exists(c, c.?resources.?limits.hasValue() && 'memory' in c.resources.limits || has(c.env) && c.env.exists(e, e.name == 'DEBUG'))
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  branches that read each other:
    onlyKyverno: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.transformList(i, c, has(c.resources.limits) && has(c.resources.requests),
                has(c.resources.limits.memory) ? [JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/resources/requests/memory', value: c.resources.limits.memory}] :
                has(c.resources.requests.memory) ? [JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/resources/limits/memory', value: c.resources.requests.memory}] : []
              ).flatten()
    rules: |
      # No request is left above its limit: a default that would do so is left out, and a set fails.
      # A condition here also sees what a later step writes, since rules run until the object settles.
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          when: self.?resources.?requests.hasValue() && self.?resources.?limits.?memory.hasValue()
          set:
            resources:
              requests:
                memory: {$cel: self.resources.limits.memory}
        - target: Containers
          when: self.?resources.?limits.hasValue() && self.?resources.?requests.?memory.hasValue()
          default:
            resources:
              limits:
                memory: {$cel: self.resources.requests.memory}

  an ignored failure gets a note:
    differs: labels
    spec:
      matchConstraints: *configmaps
      failurePolicy: Ignore
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/metadata/labels/team', value: 'none'}]
    rules: |
      # Without metadata.labels, the policy fails and is skipped. This rule still runs.
      match:
        kinds: [ConfigMap]
      steps:
        - set:
            metadata:
              labels:
                team: none

  a swap:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'remove', path: '/spec/nodeSelector'}, JSONPatch{op: 'add', path: '/spec/nodeSelector', value: object.metadata.labels},
               JSONPatch{op: 'add', path: '/metadata/labels', value: object.spec.nodeSelector}]
    refused: "some of its edits depend on what others overwrite"

  an insert in the middle:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/containers/1', value: {'name': 'a', 'image': 'a'}}]
    refused: "in the middle of spec.containers"

  an index after an insert:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/containers/0', value: {'name': 'a', 'image': 'a'}}, JSONPatch{op: 'add', path: '/spec/containers/1/tty', value: true}]
    refused: "after it has moved or replaced the items"

  an index of a plain value:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'replace', path: '/spec/containers/0/args/1', value: 'a'}]
    refused: "inside item 0 of spec.containers"

  a computed index:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'remove', path: '/spec/containers/' + string(size(object.spec.containers) - 1)}]
    refused: "in a way that names no item"

  a loop that writes outside its item:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.map(c, JSONPatch{op: 'add', path: '/spec/hostname', value: c.name})
    refused: "outside the item"

  a loop over a map that adds to that map for ever:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.metadata.labels.map(k, JSONPatch{op: 'add', path: '/metadata/labels/old-' + jsonpatch.escapeKey(k), value: 'a'})
    refused: "settle"

  a loop that removes the keys of a map:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.metadata.labels.map(k, JSONPatch{op: 'remove', path: '/metadata/labels/' + k})
    refused: "which is not a list in the object"

  an edit that needs its index:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.containers.transformList(i, c, JSONPatch{op: 'add', path: '/spec/containers/' + string(i) + '/workingDir', value: string(i)})
    refused: "needs the index"

  a list that no schema describes:
    spec:
      matchConstraints: *gadgets
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/extra/items/-', value: 'a'}]
    refused: "does not say whether spec.extra.items is a list"

  an unknown op:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'merge', path: '/spec/hostname', value: 'a'}]
    refused: "op is computed or unknown"

  a path with no slash:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: 'spec', value: 'a'}]
    refused: "does not start with a constant /"

  a replace of a key that may be absent:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'replace', path: '/spec/priorityClassName', value: 'batch'}]
    rules: |
      match:
        kinds: [Pod]
      steps:
        - set:
            spec:
              priorityClassName: batch

  a toggle:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              has(object.spec.hostname) ? [JSONPatch{op: 'remove', path: '/spec/hostname'}] : [JSONPatch{op: 'add', path: '/spec/hostname', value: 'a'}]
    refused: "some of its edits depend on what others overwrite"

  an index after a replacement:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/hostAliases', value: [{'ip': '192.0.2.1'}]}, JSONPatch{op: 'add', path: '/spec/hostAliases/0/hostnames', value: ['a']}]
    refused: "after it has moved or replaced the items"

  a removal in a loop:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              object.spec.?initContainers.orValue([]).transformList(i, c, c.name == 'setup', JSONPatch{op: 'remove', path: '/spec/initContainers/' + string(i)})
    rules: |
      match:
        kinds: [Pod]
      steps:
        - remove: ["spec.initContainers[name=setup]"]

  an item at an index:
    spec:
      matchConstraints: *ingresses
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'add', path: '/spec/rules/0/host', value: 'shop.example.com'}]
    rules: |
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      match:
        kinds: [Ingress]
      steps:
        - each: spec.rules
          when: self == object.spec.rules[0]
          set:
            host: shop.example.com

  empty values in a custom kind:
    offline: true
    spec:
      matchConstraints: *gadgets
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              (has(object.spec.extra) ? [] : [JSONPatch{op: 'add', path: '/spec/extra', value: {}}]) + (has(object.spec.tags) ? [] : [JSONPatch{op: 'add', path: '/spec/tags', value: []}])
    rules: |
      match:
        kinds: [example.com/Gadget]
      steps:
        - default:
            spec:
              extra: {}
              tags: []

  removals from the last to the first:
    onlyKyverno: true
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              lists.range(size(object.spec.?tolerations.orValue([]))).reverse().filter(i, has(object.spec.tolerations[i].key)).map(i,
                JSONPatch{op: 'remove', path: '/spec/tolerations/' + string(i)})
    rules: |
      match:
        kinds: [Pod]
      steps:
        - each: spec.tolerations
          when: has(self.key)
          remove: [.]

  a list that is replaced twice:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              [JSONPatch{op: 'replace', path: '/spec/tolerations', value: object.spec.tolerations.filter(t, has(t.key))},
               JSONPatch{op: 'replace', path: '/spec/tolerations', value: object.spec.tolerations.filter(t, has(t.effect))}]
    refused: "some of its edits depend on what others overwrite"
