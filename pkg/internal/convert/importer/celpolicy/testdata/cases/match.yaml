# What a policy and its bindings match, and their params.
objects:
  - &configmaps
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}]
  - &deployments
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE, UPDATE]}]
  - &pods
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE, UPDATE]}]
  - &label
    - patchType: ApplyConfiguration
      applyConfiguration:
        expression: "Object{metadata: Object.metadata{labels: {'seen': 'yes'}}}"

cases:
  operations, names and scope:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [configmaps, secrets], operations: [CREATE], resourceNames: [web, api]}
          - {apiGroups: [""], apiVersions: [v1], resources: [namespaces, services], operations: ["*"], scope: Cluster}
          - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CONNECT]}
      mutations: *label
    rules: |
      match:
        kinds: [ConfigMap, Secret]
        operations: [CREATE]
        names: [web, api]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"
      ---
      match:
        kinds: [Namespace]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  exclusions:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [configmaps, secrets, services], operations: [CREATE, UPDATE]}
        excludeResourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
          - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE], resourceNames: [web]}
      mutations: *label
    rules: |
      match:
        kinds: [ConfigMap]
        when: request.operation != 'CREATE' || request.?name.orValue('') != 'web'
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"
      ---
      match:
        kinds: [Service]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  a wildcard:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE]}
        excludeResourceRules:
          - {apiGroups: [batch], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE]}
          - {apiGroups: [""], apiVersions: [v1], resources: [secrets], operations: [CREATE, UPDATE]}
      mutations: *label
    rules: |
      # Here a wildcard leaves out Events, Leases, Nodes and a few more. Name any of those that you want.
      match:
        kinds: ["*"]
        excludeKinds: [batch/*, Secret]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  a wildcard with a scope:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE], scope: Namespaced}
      mutations: *label
    rules: |
      # Here a wildcard leaves out Events, Leases, Nodes and a few more. Name any of those that you want.
      match:
        kinds: [core/*]
        when: request.?namespace.orValue('') != '' && request.kind.kind != 'Namespace'
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  a binding narrows a wildcard:
    bindings:
      - matchResources:
          resourceRules: [{apiGroups: [apps], apiVersions: [v1], resources: [deployments], operations: [CREATE]}]
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: ["*"], apiVersions: ["*"], resources: ["*"], operations: [CREATE, UPDATE]}
      mutations: *label
    rules: |
      match:
        kinds: [Deployment]
        operations: [CREATE]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  the selectors of both must match:
    bindings:
      - matchResources:
          objectSelector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}
          namespaceSelector: {matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]}
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE]}
        objectSelector: {matchExpressions: [{key: team, operator: Exists}]}
        namespaceSelector: {}
      mutations: *label
    rules: |
      match:
        kinds: [ConfigMap]
        excludeNamespaces: [kube-system]
        objectSelector:
          matchExpressions:
            - key: team
              operator: Exists
            - key: env
              operator: NotIn
              values: [prod]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  conditions on the namespace:
    spec:
      matchConstraints: *configmaps
      matchConditions:
        - name: c1
          expression: |
            object.metadata.namespace in ['shop', 'staging']
      mutations: *label
    rules: |
      match:
        kinds: [ConfigMap]
        namespaces: [shop, staging]
      steps:
        - set:
            metadata:
              labels:
                seen: "yes"

  one version of several:
    offline: true
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [autoscaling], apiVersions: [v2], resources: [horizontalpodautoscalers], operations: [CREATE, UPDATE]}
        matchPolicy: Exact
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{maxReplicas: 9}}
    rules: |
      match:
        kinds: [HorizontalPodAutoscaler]
        when: request.kind.version == 'v2'
      steps:
        - set:
            spec:
              maxReplicas: 9

  a status:
    offline: true
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [nodes/status], operations: [UPDATE]}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{status: Object.status{capacity: {'example.com/dongle': '2'}}}
    rules: |
      match:
        kinds: [Node]
        subresources: [status]
      steps:
        - set:
            status:
              capacity:
                example.com/dongle: "2"

  a binding of a Pod:
    offline: true
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [pods/binding], operations: [CREATE]}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{annotations: {'node': object.target.name}}}
    rules: |
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      match:
        kinds: [Pod]
        subresources: [binding]
      steps:
        - set:
            metadata:
              annotations:
                node: {$cel: object.target.name}

  debug containers:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [""], apiVersions: [v1], resources: [pods, pods/ephemeralcontainers], operations: [CREATE, UPDATE]}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{
                containers: object.spec.containers.map(c, Object.spec.containers{name: c.name, workingDir: '/'}),
                ephemeralContainers: object.spec.?ephemeralContainers.orValue([]).map(c, Object.spec.ephemeralContainers{name: c.name, workingDir: '/'})
              }}
    rules: |
      match:
        kinds: [Pod]
      steps:
        - target: Containers
          containers:
            types: [App, Ephemeral]
          set:
            workingDir: /

  params that must exist:
    bindings:
      - paramRef: {name: site, namespace: shop, parameterNotFoundAction: Deny}
    spec:
      matchConstraints: *deployments
      paramKind: {apiVersion: v1, kind: ConfigMap}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'region': params.data.region}}}
    rules: |
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      # It needs ConfigMap in the chart's lookups.kinds.
      match:
        kinds: [Deployment]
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
                region: {$cel: variables.params.data.region}

  params of the same namespace that may be absent:
    bindings:
      - paramRef: {name: site, parameterNotFoundAction: Allow}
    spec:
      matchConstraints: *deployments
      paramKind: {apiVersion: v1, kind: ConfigMap}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'region': params.data.region}}}
    rules: |
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      # It needs ConfigMap in the chart's lookups.kinds.
      match:
        kinds: [Deployment]
        when: variables.params != null
      variables:
        - name: params
          lookup:
            kind: ConfigMap
            name: site
            optional: true
      steps:
        - set:
            metadata:
              labels:
                region: {$cel: variables.params.data.region}

  two bindings:
    bindings:
      - paramRef: {name: site, namespace: shop, parameterNotFoundAction: Deny}
        matchResources: {objectSelector: {matchExpressions: [{key: team, operator: Exists}]}}
      - paramRef: {name: other-site, namespace: shop, parameterNotFoundAction: Allow}
        matchResources: {objectSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}}
    spec:
      matchConstraints: *deployments
      paramKind: {apiVersion: v1, kind: ConfigMap}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'region': params.data.region}}}
    rules: |
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      # It needs ConfigMap in the chart's lookups.kinds.
      match:
        kinds: [Deployment]
        objectSelector:
          matchExpressions:
            - key: team
              operator: Exists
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
                region: {$cel: variables.params.data.region}
      ---
      # Where this rule fails, the API server refuses the write. Here it goes on without the rule, unless you add onError:
      # Deny.
      # It needs ConfigMap in the chart's lookups.kinds.
      match:
        kinds: [Deployment]
        objectSelector:
          matchExpressions:
            - key: team
              operator: DoesNotExist
        when: variables.params != null
      variables:
        - name: params
          lookup:
            kind: ConfigMap
            namespace: shop
            name: other-site
            optional: true
      steps:
        - set:
            metadata:
              labels:
                region: {$cel: variables.params.data.region}

  no binding:
    bindings: []
    spec:
      matchConstraints: *pods
      mutations: *label
    refused: "metadata.name: no MutatingAdmissionPolicyBinding in the input names this policy"

  params by a selector:
    bindings:
      - paramRef: {selector: {}}
    spec:
      matchConstraints: *pods
      paramKind: {apiVersion: v1, kind: ConfigMap}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'region': params.data.region}}}
    refused: "spec.paramRef.selector: the policy runs once for each object"

  params of an unknown kind:
    bindings:
      - paramRef: {name: a}
    spec:
      matchConstraints: *pods
      paramKind: {apiVersion: example.com/v1, kind: Site}
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{metadata: Object.metadata{labels: {'region': params.data.region}}}
    refused: "spec.paramKind: Site is not a built-in kind"

  an unknown resource:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [example.com], apiVersions: [v1], resources: [sites], operations: [CREATE, UPDATE]}
      mutations: *label
    refused: "spec.matchConstraints.resourceRules[0].resources[0]: sites is not a built-in resource"

  a subresource out of reach:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [apps], apiVersions: [v1], resources: [deployments/scale], operations: [CREATE, UPDATE]}
      mutations: *label
    refused: "a rule can reach only the subresources"

  a version that is not served:
    spec:
      matchConstraints:
        resourceRules:
          - {apiGroups: [apps], apiVersions: [v1beta1], resources: [deployments], operations: [CREATE, UPDATE]}
      mutations: *label
    refused: "it matches no create or update"

  an unknown field of the spec:
    spec:
      matchConstraints: *pods
      validations: [{expression: "true"}]
      mutations: *label
    refused: "spec.validations: this field is not known"

  the authorizer:
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            authorizer.group('').resource('pods').check('delete').allowed()
      mutations: *label
    refused: "spec.matchConditions[0].expression: it uses authorizer"

  the namespace in a match condition:
    spec:
      matchConstraints: *pods
      matchConditions:
        - name: c1
          expression: |
            namespaceObject != null
      mutations: *label
    refused: "namespaceObject is always null in a match condition"

  a syntax error:
    spec:
      matchConstraints: *pods
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{
    refused: "it is not valid CEL"

  a variable that reads itself:
    spec:
      matchConstraints: *pods
      variables:
        - name: a
          expression: |
            variables.a
      mutations:
        - patchType: ApplyConfiguration
          applyConfiguration:
            expression: |
              Object{spec: Object.spec{hostname: variables.a}}
    refused: "spec.variables[0].expression: it reads variables.a, which is not declared before it"
