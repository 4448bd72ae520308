objects:
  - &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
  - &team {location: metadata.labels.team, parameters: {assign: {value: shop}}}
  - &scopes
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: bank}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: shop-2}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: bank-2}}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: web}}
  - &names
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: web, namespace: shop}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {name: my-web-1, namespace: shop}}
    - {apiVersion: v1, kind: ConfigMap, metadata: {generateName: web, namespace: shop}}
  - &configMaps [{apiGroups: ["*"], kinds: [ConfigMap]}]
cases:
  selectors and namespaces:
    kind: AssignMetadata
    spec:
      <<: *team
      match:
        excludedNamespaces: ["*-eu", staging]
        namespaceSelector: {matchExpressions: [{key: env, operator: NotIn, values: [prod]}]}
        labelSelector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}
  groups and kinds:
    kind: AssignMetadata
    spec: {<<: *team, match: {kinds: [{apiGroups: [apps]}, {apiGroups: ["", batch], kinds: [Service, Job]}, {kinds: [Widget, Secret]}]}}
  namespaces with any scope: {kind: AssignMetadata, objects: *scopes, spec: {<<: *team, match: {namespaces: [shop*]}}}
  excluded namespaces with any scope: {kind: AssignMetadata, objects: *scopes, spec: {<<: *team, match: {excludedNamespaces: [shop*]}}}
  the namespaced scope: {kind: AssignMetadata, objects: *scopes, spec: {<<: *team, match: {scope: Namespaced}}}
  the cluster scope: {kind: AssignMetadata, objects: *scopes, spec: {<<: *team, match: {scope: Cluster}}}
  namespaces with the cluster scope: {kind: AssignMetadata, objects: *scopes, spec: {<<: *team, match: {scope: Cluster, namespaces: [shop*]}}}
  the namespace of what is in none:
    kind: AssignMetadata
    objects: *scopes
    spec: {location: metadata.annotations.in, parameters: {assign: {fromMetadata: {field: namespace}}}}
  a name is no generateName: {kind: AssignMetadata, objects: *names, spec: {<<: *team, match: {kinds: *configMaps, name: web}}}
  a prefix may be one: {kind: AssignMetadata, objects: *names, spec: {<<: *team, match: {kinds: *configMaps, name: web*}}}
  the name of what has none yet:
    kind: AssignMetadata
    objects: *names
    spec: {match: {kinds: *configMaps}, location: metadata.annotations.name, parameters: {assign: {fromMetadata: {field: name}}}}
  a wildcard leaves out some kinds:
    kind: AssignMetadata
    spec: *team
    note: a wildcard leaves out Events, Leases
    objects: &lease [{apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: web, namespace: shop}}]
    results: *lease
  versions that differ by operation:
    update: true
    spec:
      applyTo:
        - {groups: [example.com], versions: [v1], kinds: [Widget], operations: [CREATE]}
        - {groups: [example.com], versions: [v2], kinds: [Widget], operations: [UPDATE]}
      location: spec.size
      parameters: {assign: {value: 1}}
    objects:
      - {apiVersion: example.com/v1, kind: Widget, metadata: {name: old, namespace: shop}}
      - {apiVersion: example.com/v2, kind: Widget, metadata: {name: new, namespace: shop}}
  # By their names alone, each Assign would run last, and undo the others.
  mutators run by kind, and then by name:
    name: z
    spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {assign: {value: [serve]}}}
    beside:
      - {kind: ModifySet, name: z, spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {values: {fromList: [-z]}}}}
      - {kind: ModifySet, name: a, spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {values: {fromList: [-a]}}}}
      - {name: zz, spec: {applyTo: *pods, location: "spec.containers[name: *].image", parameters: {assign: {value: "web:1"}}}}
      - {kind: AssignImage, name: a, spec: {applyTo: *pods, location: "spec.containers[name: *].image", parameters: {assignTag: ":2"}}}
  a label that marks what has been mutated comes last:
    name: z
    spec:
      applyTo: *pods
      match: {labelSelector: {matchExpressions: [{key: done, operator: DoesNotExist}]}}
      location: spec.hostname
      parameters: {assign: {value: web}}
    beside:
      - {kind: AssignMetadata, name: a, spec: {match: {kinds: [{kinds: [Pod]}]}, location: metadata.labels.done, parameters: {assign: {value: "yes"}}}}
