# What only Kyverno's policies have.
objects:
  - &pods
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]
  - &configmaps
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}]
  - &deployments
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
  - &label
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{metadata: Object.metadata{labels: {'seen': 'yes'}}}"

cases:
  autogen is on by default:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            has(object.metadata.labels) && 'team' in object.metadata.labels
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{subdomain: object.spec.?subdomain.orValue('apps')}}
    rules: |
      match:
        kinds: [Pod, Deployment, StatefulSet, DaemonSet, ReplicaSet, Job, CronJob]
        when: pod.metadata.?labels.?team.hasValue()
      steps:
        - target: Pod
          default:
            spec:
              subdomain: apps

  autogen for some workloads:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints: *pods
      autogen: {podControllers: {controllers: [deployments, cronjobs]}}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{subdomain: object.spec.?subdomain.orValue('apps')}}
    rules: |
      match:
        kinds: [Pod, Deployment, CronJob]
      steps:
        - target: Pod
          default:
            spec:
              subdomain: apps

  autogen is off with a selector:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}
        objectSelector: {matchLabels: {team: web}}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{subdomain: object.spec.?subdomain.orValue('apps')}}
    rules: |
      match:
        kinds: [Pod]
        objectSelector:
          matchLabels:
            team: web
      steps:
        - default:
            spec:
              subdomain: apps

  autogen fails on metadata:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      autogen: {podControllers: {controllers: [deployments]}}
      mutations: *label
    rules: |
      # Kyverno's autogen copy of this policy fails on workloads, or misses their pod template. This rule is for their Pods.
      match:
        kinds: [Pod]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  autogen leaves a JSON Patch on the workload itself:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      autogen: {podControllers: {controllers: [deployments]}}
      mutations:
        - patchType: JSONPatch
          jsonPatch:
            expression: |
              has(object.metadata.labels) ? [JSONPatch{op: 'add', path: '/metadata/labels/seen', value: 'yes'}] : []
    rules: |
      match:
        kinds: [Pod, Deployment]
        when: has(object.metadata.labels)
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  a namespaced policy:
    kind: NamespacedMutatingPolicy
    spec:
      matchConstraints: *configmaps
      mutations: *label
    rules: |
      match:
        kinds: [ConfigMap]
        namespaces: [shop]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  names of Pods:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE], resourceNames: [web]}
      mutations: *label
    rules: |
      match:
        kinds: [Pod]
        when: request.?name.orValue('') == 'web' || !has(object.metadata.name) && object.metadata.?generateName.orValue('').startsWith('web')
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  existing objects:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints: *configmaps
      evaluation: {mutateExisting: {enabled: true}}
      mutations: *label
    rules: |
      match:
        kinds: [ConfigMap]
      existing: Update
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  existing workloads:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints: *pods
      evaluation: {mutateExisting: {enabled: true}}
      autogen: {podControllers: {controllers: [deployments]}}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{subdomain: object.spec.?subdomain.orValue('apps')}}
    rules: |
      match:
        kinds: [Pod, Deployment]
      existing: Rollout
      steps:
        - target: Pod
          default:
            spec:
              subdomain: apps

  lookups:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints: *deployments
      variables:
        - name: site
          expression: |
            resource.Get('v1', 'configmaps', object.metadata.namespace, 'site')
        - name: team
          expression: |
            resource.Get('v1', 'namespaces', '', object.metadata.namespace).metadata.?labels.?team.orValue('none')
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'region': variables.site.data.region, 'team': variables.team}}}
    rules: |
      # Where this rule fails, Kyverno refuses the write. Here it goes on without the rule, unless you add onError: Deny.
      # It needs ConfigMap in the chart's lookups.kinds.
      match:
        kinds: [Deployment]
      variables:
        - name: site
          lookup:
            kind: ConfigMap
            name: site
      steps:
        - set:
            metadata:
              labels:
                region: {$cel: variables.site.data.region}
                team: {$cel: "namespaceObject.metadata.?labels.?team.orValue('none')"}

  images:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      autogen: {podControllers: {controllers: []}}
      matchConditions:
        - name: c1
          expression: |
            !object.spec.containers[0].image.startsWith('localhost/')
      variables:
        - name: first
          expression: |
            image(object.spec.containers[0].image)
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{annotations: {
                'registry': variables.first.registry(), 'repository': variables.first.repository(), 'tag': variables.first.tag(),
                'identifier': variables.first.identifier(), 'pinned': string(variables.first.containsDigest())
              }}}
    rules: |
      # Kyverno takes localhost/… for an image of Docker Hub, and registry-1.docker.io for another registry. This rule does
      # neither.
      match:
        kinds: [Pod]
        when: "!object.spec.containers[0].image.startsWith('localhost/')"
      steps:
        - set:
            metadata:
              annotations:
                registry:
                  $cel: "(images.registry(object.spec.containers[0].image) == 'docker.io') ? 'index.docker.io' : images.registry(object.spec.containers[0].image)"
                repository: {$cel: "images.repository(object.spec.containers[0].image)"}
                tag:
                  $cel: "(images.digest(object.spec.containers[0].image) != '') ? '' : images.tag(object.spec.containers[0].image)"
                identifier:
                  $cel: "(images.digest(object.spec.containers[0].image) != '') ? images.digest(object.spec.containers[0].image) : images.tag(object.spec.containers[0].image)"
                pinned:
                  $cel: string(images.digest(object.spec.containers[0].image) != '')

  a test of the registry:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints: *pods
      autogen: {podControllers: {controllers: []}}
      matchConditions:
        - name: c1
          expression: |
            object.spec.containers.exists(c, image(c.image).registry() == 'registry.example')
      mutations: *label
    rules: |
      match:
        kinds: [Pod]
        when: object.spec.containers.exists(c, images.registry(c.image) == 'registry.example')
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  what Kyverno leaves out of the request:
    kind: MutatingPolicy
    offline: true
    spec:
      matchConstraints: *configmaps
      matchConditions:
        - name: c1
          expression: |
            oldObject == null && request.userInfo.username != 'admin'
      mutations: *label
    rules: |
      # Kyverno 1.17 leaves oldObject null, even on an update. This rule sees the stored object.
      # Kyverno 1.17 leaves request.userInfo empty. This rule sees the user.
      match:
        kinds: [ConfigMap]
        when: oldObject == null && request.userInfo.username != 'admin'
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  other targets:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      targetMatchConstraints:
        resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}]
      mutations: *label
    refused: "spec.targetMatchConstraints: the policy edits other objects"

  no admission:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      evaluation: {admission: {enabled: false}}
      mutations: *label
    refused: "spec.evaluation.admission.enabled: a rule always runs at admission"

  a list of resources:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            size(resource.List('v1', 'pods', 'shop').items) > 1
      mutations: *label
    refused: "it uses resource.List"

  a lookup in a loop:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            object.spec.containers.exists(c, has(resource.Get('v1', 'configmaps', 'shop', c.name).data))
      mutations: *label
    refused: "resource.Get is called in a loop"

  a lookup in a computed namespace:
    kind: MutatingPolicy
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            has(resource.Get('v1', 'configmaps', object.metadata.name, 'a').data)
      mutations: *label
    refused: "resource.Get computes the namespace"
