objects:
  - &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
  - &widgets [{groups: [example.com], versions: [v1], kinds: [Widget]}]
  - &args {applyTo: *pods, location: "spec.containers[name: *].args"}
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}
  - &widget {apiVersion: example.com/v1, kind: Widget, metadata: {name: web, namespace: shop}}
cases:
  merge one argument:
    kind: ModifySet
    spec: {<<: *args, parameters: {values: {fromList: [--verbose]}}}
  merge arguments, one of them twice:
    kind: ModifySet
    spec: {<<: *args, parameters: {operation: merge, values: {fromList: [-c, "1", -d, "1"]}}}
  prune arguments:
    kind: ModifySet
    spec: {<<: *args, parameters: {operation: prune, values: {fromList: [--insecure, --port=8080, "a],b"]}}}
  merge into a list that has an identity, and must exist:
    kind: ModifySet
    spec:
      applyTo: *pods
      location: &drop "spec.containers[name: *].securityContext.capabilities.drop"
      parameters: {values: {fromList: [NET_RAW, CHOWN]}, pathTests: [{subPath: *drop, condition: MustExist}]}
  merge objects that have nothing but an identity:
    kind: ModifySet
    spec: {applyTo: *pods, location: spec.imagePullSecrets, parameters: {values: {fromList: [{name: regcred}, {name: mirror}]}}}
  merge objects that have no identity:
    kind: ModifySet
    spec:
      applyTo: *pods
      location: spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution
      parameters: {values: {fromList: [{weight: 3, preference: {matchExpressions: [{key: pool, operator: In, values: [spot]}]}}]}}
  prune objects:
    kind: ModifySet
    spec: {applyTo: *pods, location: spec.tolerations, parameters: {operation: prune, values: {fromList: [{key: a, operator: Exists}]}}}
    objects:
      - {<<: *pod, spec: {containers: [{name: a, image: a}], tolerations: [{key: a, operator: Exists}, {key: a, operator: Exists, effect: NoSchedule}]}}
  merge into a custom kind's item:
    kind: ModifySet
    spec: {applyTo: *widgets, location: "spec.parts[name: lid].tags", parameters: {values: {fromList: [new, 2]}}}
  a number is not its text:
    kind: ModifySet
    spec: {applyTo: *widgets, location: spec.tags, parameters: {operation: prune, values: {fromList: [1, "true"]}}}
    objects: [{<<: *widget, spec: {tags: [1, "1", true, "true"]}}]
  a variable that has another value:
    kind: ModifySet
    spec: {applyTo: *pods, location: "spec.containers[name: *].env", parameters: {values: {fromList: [{name: TZ, value: UTC}]}}}
    note: Gatekeeper adds a second one
    objects: [{<<: *pod, spec: {containers: [{name: a, image: a, env: [{name: TZ, value: CET}]}, {name: b, image: b}]}}]
    results: [{<<: *pod, spec: {containers: [{name: a, image: a, env: &utc [{name: TZ, value: UTC}]}, {name: b, image: b, env: *utc}]}}]
  pruning creates nothing:
    kind: ModifySet
    spec: {applyTo: *widgets, location: "spec.parts[name: lid].tags", parameters: {operation: prune, values: {fromList: [new]}}}
    note: Gatekeeper still creates all that leads to it
    objects: [*widget]
    results: [*widget]
