objects:
  - &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
  - &widgets [{groups: [example.com], versions: [v1], kinds: [Widget]}]
  - &text {assign: {value: a}}
  - &hostname {applyTo: *pods, location: spec.hostname, parameters: *text}
  - &label {location: metadata.labels.a, parameters: *text}
  - &image {applyTo: *pods, location: "spec.containers[name: *].image"}
  - &args {applyTo: *pods, location: "spec.containers[name: *].args"}
cases:
  a location that does not parse:
    spec: {applyTo: *pods, location: "spec.containers[0].image", parameters: *text}
    refusal: 'spec.location: this is not a location: want a key at "0].image"'
    rejected: true
  metadata in an Assign:
    spec: {applyTo: *pods, location: metadata.labels.a, parameters: *text}
    refusal: "spec.location: Gatekeeper lets only AssignMetadata write metadata"
    rejected: true
  more than a label in an AssignMetadata:
    kind: AssignMetadata
    spec: {location: metadata.labels.example.com, parameters: *text}
    refusal: "spec.location: AssignMetadata writes only one label or one annotation"
    rejected: true
  a label that is no string:
    kind: AssignMetadata
    spec: {location: metadata.labels.a, parameters: {assign: {value: true}}}
    refusal: "spec.parameters.assign.value: want a string, got true"
    rejected: true
  a location that ends in every item:
    spec: {applyTo: *pods, location: "spec.containers[name: *]", parameters: {assign: {value: {name: a}}}}
    refusal: "spec.location: Gatekeeper accepts no location that ends in *"
    rejected: true
  a whole item by a number:
    spec: {applyTo: *pods, location: "spec.containers[name: *].ports[containerPort: 80]", parameters: {assign: {value: {containerPort: 80}}}}
    refusal: "spec.location: Gatekeeper cannot assign a whole item that is chosen by a number"
    rejected: true
  an item with another key:
    spec: {applyTo: *pods, location: "spec.volumes[name: a]", parameters: {assign: {value: {name: b}}}}
    refusal: 'spec.parameters.assign: the location ends in an item, so want a value whose name is "a"'
    rejected: true
  the key itself:
    spec: {applyTo: *pods, location: "spec.containers[name: *].name", parameters: *text}
    refusal: "spec.location: Gatekeeper lets no mutator write the field by which it chooses items"
    rejected: true
  a set that is an item:
    kind: ModifySet
    spec: {applyTo: *pods, location: "spec.volumes[name: a]", parameters: {values: {fromList: [a]}}}
    refusal: "spec.location: Gatekeeper accepts no ModifySet whose location ends in a list's items"
    rejected: true
  no value:
    spec: {applyTo: *pods, location: spec.hostname, parameters: {assign: {value: null}}}
    refusal: "spec.parameters.assign: want one of value and fromMetadata"
    rejected: true
  a field of metadata that cannot be read:
    spec: {applyTo: *pods, location: spec.hostname, parameters: {assign: {fromMetadata: {field: uid}}}}
    refusal: "spec.parameters.assign.fromMetadata.field: want name or namespace"
    rejected: true
  a test of another path:
    spec: {applyTo: *pods, location: spec.hostname, parameters: {<<: *text, pathTests: [{subPath: spec.subdomain, condition: MustExist}]}}
    refusal: "spec.parameters.pathTests[0].subPath: the location does not start with this path"
    rejected: true
  tests in the wrong order:
    spec:
      applyTo: *pods
      location: spec.hostname
      parameters: {<<: *text, pathTests: [{subPath: spec.hostname, condition: MustNotExist}, {subPath: spec, condition: MustExist}]}
    refusal: "spec.parameters.pathTests[1]: Gatekeeper accepts no MustExist after a MustNotExist"
    rejected: true
  no applyTo:
    spec: {location: spec.hostname, parameters: *text}
    refusal: "spec.applyTo: Gatekeeper needs an applyTo"
    rejected: true
  an operation that is never mutated:
    spec: {location: spec.hostname, parameters: *text, applyTo: [{groups: [""], versions: [v1], kinds: [Pod], operations: [DELETE]}]}
    refusal: "spec.applyTo[0].operations[0]: want CREATE, UPDATE"
    rejected: true
  an image with no part:
    kind: AssignImage
    spec: {<<: *image, parameters: {}}
    refusal: "spec.parameters: want at least one of"
    rejected: true
  a tag with no colon:
    kind: AssignImage
    spec: {<<: *image, parameters: {assignTag: latest}}
    refusal: "spec.parameters.assignTag: want a tag after a colon"
    rejected: true
  a domain with a path:
    kind: AssignImage
    spec: {<<: *image, parameters: {assignDomain: mirror.example/hub}}
    refusal: "spec.parameters.assignDomain: want a host"
    rejected: true
  a path like a domain:
    kind: AssignImage
    spec: {<<: *image, parameters: {assignPath: mirror.example/web}}
    refusal: "spec.parameters.assignPath: Gatekeeper accepts a path that starts like a domain only with assignDomain"
    rejected: true

  external data:
    spec: {applyTo: *pods, location: spec.hostname, parameters: {assign: {externalData: {provider: names, dataSource: ValueAtLocation}}}}
    refusal: "spec.parameters.assign.externalData: a rule calls no provider"
  generated objects:
    spec: {<<: *hostname, match: {source: Generated}}
    refusal: "spec.match.source: the mutator runs only on the objects that Gatekeeper makes up"
  an unknown parameter:
    spec: {applyTo: *pods, location: spec.hostname, parameters: {<<: *text, assignIf: {in: [b]}}}
    refusal: "spec.parameters.assignIf: this field is not known"
  an applyTo that AssignMetadata ignores:
    kind: AssignMetadata
    spec: {<<: *label, applyTo: *pods}
    refusal: "spec.applyTo: this field is not known"
  a misspelt scope:
    spec: {<<: *hostname, match: {scope: Namespace}}
    refusal: 'spec.match.scope: Gatekeeper takes this for "*"'
  a star within a name:
    spec: {<<: *hostname, match: {namespaces: ["a*b"]}}
    refusal: "spec.match.namespaces[0]: Gatekeeper accepts * only at the start and at the end"
  a star in applyTo:
    spec: {location: spec.hostname, parameters: *text, applyTo: [{groups: ["*"], versions: [v1], kinds: [Pod]}]}
    refusal: "spec.applyTo[0].groups: * is no wildcard in applyTo"
  a kind of a subresource:
    spec: {location: spec.hostname, parameters: *text, applyTo: [{groups: ["", autoscaling], versions: [v1], kinds: [Pod, Scale]}]}
    refusal: "spec.applyTo[0].kinds[1]: no rule can match a kind of this name"
  a kind in the wrong group:
    kind: AssignMetadata
    spec: {<<: *label, match: {kinds: [{apiGroups: [""], kinds: [Deployment]}]}}
    refusal: "spec.match.kinds[0].kinds[0]: no rule can match a kind of this name"
  a match for other kinds:
    spec: {<<: *hostname, match: {kinds: [{kinds: [Service]}]}}
    refusal: "spec.match: the mutator never changes anything"
  a scope for other kinds:
    kind: AssignMetadata
    spec: {<<: *label, match: {scope: Namespaced, kinds: [{apiGroups: [""], kinds: [Namespace]}]}}
    refusal: "spec.match.scope: the mutator never changes anything"
  a misspelt field:
    spec: {applyTo: *pods, parameters: *text, location: spec.hostName}
    refusal: 'spec.location: unknown field "hostName"; did you mean "hostname"?'
  a number as a string:
    spec: {applyTo: *pods, location: 'spec.containers[name: *].ports[containerPort: "80"].name', parameters: *text}
    refusal: 'spec.location: containerPort: want an integer, got "80"'
  a value that a rule would turn into a string:
    spec: {applyTo: *pods, location: spec.nodeSelector, parameters: {assign: {value: {spot: true}}}}
    refusal: "spec.parameters.assign.value.spot: want a string, got true"
  every item must be absent:
    spec: {<<: *image, parameters: {<<: *text, pathTests: [{subPath: "spec.containers[name: *]", condition: MustNotExist}]}}
    refusal: "spec.parameters.pathTests: the mutator never changes anything"
  pruning what is absent:
    kind: ModifySet
    spec: {<<: *args, parameters: {operation: prune, values: {fromList: [a]}, pathTests: [{subPath: "spec.containers[name: *].args", condition: MustNotExist}]}}
    refusal: "spec.parameters.pathTests: the mutator never changes anything"
  a set with no values:
    kind: ModifySet
    spec: {<<: *args, parameters: {values: {fromList: []}}}
    refusal: "spec.parameters.values.fromList: the mutator never changes anything"
  ephemeral containers on create:
    spec:
      applyTo: [{groups: [""], versions: [v1], kinds: [Pod], operations: [CREATE]}]
      location: "spec.ephemeralContainers[name: *].workingDir"
      parameters: *text
    refusal: "spec.applyTo: the mutator never changes anything"
  a field that the API server fills in first:
    spec: {applyTo: *pods, location: spec.dnsPolicy, parameters: {assign: {value: Default}, pathTests: [{subPath: spec.dnsPolicy, condition: MustNotExist}]}}
    refusal: "spec.parameters.pathTests: the mutator never changes anything, since the API server fills in spec.dnsPolicy"
  a key that has a default in a rule:
    spec: {applyTo: *pods, location: "spec.tolerations[operator: Equal].value", parameters: *text}
    refusal: "spec.location: a rule's path would also choose the items that have no operator"
  one of the fields that a new item needs:
    spec: {applyTo: *pods, location: "spec.topologySpreadConstraints[topologyKey: zone].maxSkew", parameters: {assign: {value: 1}}}
    refusal: "spec.location: where the item is absent, the mutator adds one that has no whenUnsatisfiable"
  an item of unknown fields in a list within a list:
    spec: {applyTo: *widgets, location: "spec.parts[name: *].screws[name: a]", parameters: {assign: {value: {name: a}}}}
    refusal: "spec.location: a rule cannot replace an item of a list within a list"
  a map that must exist in items that cannot be told apart:
    spec:
      applyTo: *widgets
      location: "spec.parts[name: *].size"
      parameters: {assign: {value: {width: 1}}, pathTests: [{subPath: "spec.parts[name: *].size", condition: MustExist}]}
    refusal: "spec.parameters.pathTests: a rule cannot replace this map in just those items that have it"
