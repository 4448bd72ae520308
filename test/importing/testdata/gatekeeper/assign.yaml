objects:
  - &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
  - &widgets [{groups: [example.com], versions: [v1], kinds: [Widget]}]
  - &services [{groups: [""], versions: [v1], kinds: [Service]}]
  - &pod {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}
cases:
  a scalar that must not exist:
    spec:
      applyTo: *pods
      location: &user "spec.initContainers[name: *].securityContext.runAsGroup"
      parameters: {assign: {value: 7}, pathTests: [{subPath: *user, condition: MustNotExist}]}
  a parent that must exist, and one that must not:
    spec:
      applyTo: *pods
      location: "spec.containers[name: *].securityContext.capabilities.drop"
      parameters:
        assign: {value: [ALL]}
        pathTests:
          - {subPath: "spec.containers[name: *].securityContext", condition: MustExist}
          - {subPath: "spec.containers[name: *].securityContext.capabilities", condition: MustNotExist}
  a map in place of another:
    spec: {applyTo: *pods, location: "spec.containers[name: *].resources", parameters: {assign: {value: {limits: {cpu: "3"}}}}}
  a map that must exist:
    spec:
      applyTo: *pods
      location: &limits "spec.containers[name: *].resources.limits"
      parameters: {assign: {value: {cpu: "3"}}, pathTests: [{subPath: *limits, condition: MustExist}]}
  a struct that must exist:
    spec:
      applyTo: *pods
      location: &probe "spec.containers[name: *].readinessProbe"
      parameters: {assign: {value: {httpGet: {port: 81}}}, pathTests: [{subPath: *probe, condition: MustExist}]}
  a list that must exist:
    spec:
      applyTo: *pods
      location: &env "spec.containers[name: *].env"
      parameters: {assign: {value: [{name: TZ, value: "{{ a }} $(B)"}]}, pathTests: [{subPath: *env, condition: MustExist}]}
  an empty list:
    spec: {applyTo: *pods, location: spec.tolerations, parameters: {assign: {value: []}}}
  a list of objects with no identity, which must exist:
    spec:
      applyTo: *pods
      location: &sources "spec.volumes[name: *].projected.sources"
      parameters: {assign: {value: [{secret: {name: a, optional: true}}]}, pathTests: [{subPath: *sources, condition: MustExist}]}
  a map with such a list in it:
    spec:
      applyTo: *pods
      location: spec.affinity
      parameters:
        assign: {value: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: zone}]}, nodeAffinity: null}}
  a field of an item that may be absent:
    spec: {applyTo: *pods, location: "spec.containers[name: *].env[name: TZ].value", parameters: {assign: {fromMetadata: {field: name}}}}
  a field of an item that is not chosen by its identity:
    spec: {applyTo: *pods, location: "spec.tolerations[key: dedicated].effect", parameters: {assign: {value: NoExecute}}}
  a field of an item that is chosen by a number:
    spec: {applyTo: *services, location: "spec.ports[port: 443].name", parameters: {assign: {value: tls}}}
  a field of a container that may be absent:
    spec: {applyTo: *pods, location: "spec.containers[name: app].env[name: DEBUG]", parameters: {assign: {value: {name: DEBUG, value: "0"}}}}
  a whole container:
    spec:
      applyTo: *pods
      location: "spec.containers[name: proxy]"
      parameters: {assign: {value: {name: proxy, image: "proxy:2", env: [{name: MODE, value: strict}]}}}
  a whole item that must not exist:
    spec:
      applyTo: *pods
      location: &volume "spec.volumes[name: tmp]"
      parameters: {assign: {value: {name: tmp, emptyDir: {}}}, pathTests: [{subPath: *volume, condition: MustNotExist}]}
  the first of the items with a key:
    spec: {applyTo: *pods, location: "spec.tolerations[key: a]", parameters: {assign: {value: {key: a, operator: Exists}}}}
    objects:
      - {<<: *pod, spec: {containers: [{name: a, image: a}], tolerations: [{key: b}, {key: a, value: x}, {key: a, value: z}]}}
  every item with a key, within a container:
    spec: {applyTo: *pods, location: "spec.containers[name: *].volumeMounts[name: a]", parameters: {assign: {value: {name: a, mountPath: /a}}}}
    note: Gatekeeper replaces only the first
    objects:
      - &twice
        <<: *pod
        spec: {volumes: [{name: a, emptyDir: {}}], containers: [{name: a, image: a, volumeMounts: [{name: a, mountPath: /b}, {name: a, mountPath: /c}]}]}
    # Two mounts would be on one directory, so the rule fails.
    results: [*twice]
  a template:
    spec:
      applyTo: [{groups: [apps, batch], versions: [v1], kinds: [Deployment, StatefulSet, Job, CronJob]}]
      location: "spec.template.spec.dnsConfig.options[name: ndots].value"
      parameters: {assign: {value: "1"}}
  a map of a custom kind:
    spec: {applyTo: *widgets, location: spec.settings, parameters: {assign: {value: {mode: [1, {a: 2.5}]}}}}
  a field of a custom kind's item:
    spec: {applyTo: *widgets, location: "spec.parts[name: gear].count", parameters: {assign: {value: 9}}}
  a whole item of a custom kind:
    spec: {applyTo: *widgets, location: "spec.parts[name: gear]", parameters: {assign: {value: {name: gear, spare: true}}}}
  text that looks like a rule's own syntax:
    spec: {applyTo: *widgets, location: 'spec."a.b[c]"', parameters: {assign: {value: {$cel: "1 + 1"}}}}
  such a map is not merged into one that must not exist:
    spec:
      applyTo: *widgets
      location: spec.settings
      parameters: {assign: {value: {$cel: "1 + 1"}}, pathTests: [{subPath: spec.settings, condition: MustNotExist}]}
