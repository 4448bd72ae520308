# Pod templates in lists, each of which has a record and a history of its own.
objects:
  - &app {spec: {containers: [{name: app, image: nginx}]}}
  - &bare {apiVersion: example.com/v1, kind: Fleet, metadata: {name: web}}
  - &fleet
    <<: *bare
    spec:
      head: {template: *app}
      workerGroups: [&cpu {groupName: cpu, replicas: 1, template: *app}, &gpu {groupName: gpu, replicas: 2, template: *app}]
  - &unnamed
    <<: *bare
    spec: {workerGroups: [&east {zone: east, replicas: 1, template: *app}, &west {zone: west, replicas: 2, template: *app}]}
  - &fleets {kinds: [example.com/Fleet]}
  - &workers {match: *fleets, podTemplatePath: &path "spec.workerGroups[*].template"}
  - &a {<<: *workers, steps: &aSteps [{target: Pod, default: {spec: {hostname: a}}}]}
  - &b {<<: *workers, steps: &bSteps [{target: Pod, default: {spec: {hostname: b}}}]}
  - &appA {spec: {hostname: a, containers: [{name: app, image: nginx}]}}
  - &appB {spec: {hostname: b, containers: [{name: app, image: nginx}]}}
  - &bothA {/spec/workerGroups/0/template: *appA, /spec/workerGroups/1/template: *appA}
  - &crdSpec {group: example.com, scope: Namespaced, names: {kind: Fleet, plural: fleets}}
  - &anything {type: object, x-kubernetes-preserve-unknown-fields: true}

cases:
  a changed rule renews only the template that changes:
    manifest: *fleet
    writes:
      - {rules: {host: *a}, create: {}, want: *bothA, has: ['"kind":"PodTemplateSpec"', '"path":"spec.hostname"'], lacks: [workerGroups]}
      - {rules: {host: *b}, replace: {}, unchanged: true}
      - {patch: {/spec/workerGroups/0/replicas: 5}, want: {<<: *bothA, /spec/workerGroups/0/replicas: 5}}
      - replace: {/spec/workerGroups/1/template/spec/subdomain: x}
        want: {/spec/workerGroups/0/template: *appA, /spec/workerGroups/1/template: *appB, /spec/workerGroups/1/template/spec/subdomain: x}

  a deleted rule's edits go from one template at a time:
    manifest: *fleet
    writes:
      - {rules: {host: *a}, create: {}, want: *bothA}
      - {rules: {}, replace: {}, unchanged: true}
      - patch: {/spec/workerGroups/0/template/spec/subdomain: x}
        want: {/spec/workerGroups/0/template/spec/subdomain: x, /spec/workerGroups/1/template: *appA}
        withdrawn:
          - host spec.workerGroups[groupName=cpu].template.spec.hostname
          - host spec.workerGroups[groupName=gpu].template.spec.hostname rollout

  named items that have the same template keep their own edits as they come, go and move:
    manifest: *fleet
    writes:
      - {rules: {host: *a}, create: {/spec/workerGroups: [*cpu]}, want: {/spec/workerGroups: [&cpuA {groupName: cpu, replicas: 1, template: *appA}]}}
      - rules: {host: *b}
        replace: {/spec/workerGroups: [*gpu, *cpu]}
        want: {/spec/workerGroups: [&gpuB {groupName: gpu, replicas: 2, template: *appB}, *cpuA]}
      - {rules: {}, replace: {}, want: {/spec/workerGroups: [*cpuA, *gpuB]}}
      - {replace: {/spec/workerGroups: [*gpu]}, want: {/spec/workerGroups: [*gpuB]}}
      - {replace: {/spec/workerGroups: [*cpu]}, want: {/spec/workerGroups: [*cpu]}}

  so do items that have no names:
    manifest: *unnamed
    writes:
      - {rules: {host: *a}, create: {/spec/workerGroups: [*east]}, want: {/spec/workerGroups: [&eastA {zone: east, replicas: 1, template: *appA}]}}
      - rules: {host: *b}
        replace: {/spec/workerGroups: [*west, *east]}
        want: {/spec/workerGroups: [&westB {zone: west, replicas: 2, template: *appB}, *eastA]}
      - rules: {}
        replace: {/spec/workerGroups/0/replicas: 2, /spec/workerGroups/1/replicas: 1}
        want: {/spec/workerGroups: [{zone: east, replicas: 2, template: *appA}, {zone: west, replicas: 1, template: *appB}]}
      - {replace: {/spec/workerGroups: [*west]}, want: {/spec/workerGroups: [*westB]}}

  items that are alike in all but their numbers go by their places, until one is removed:
    manifest: {<<: *bare, spec: {workerGroups: [{replicas: 1, template: *app}, {replicas: 2, template: *app}]}}
    writes:
      - {rules: {host: *a}, create: {/spec/workerGroups: [{replicas: 1, template: *app}]}, want: {/spec/workerGroups: [{replicas: 1, template: *appA}]}}
      - {rules: {host: *b}, replace: {}, want: &aAndB {/spec/workerGroups/0/template: *appA, /spec/workerGroups/1/template: *appB}}
      - rules: {}
        replace: &scaled {/spec/workerGroups/0/replicas: 2, /spec/workerGroups/1/replicas: 3}
        want: {<<: [*aAndB, *scaled]}
      - {replace: {/spec/workerGroups: [{replicas: 3, template: *app}]}, want: {/spec/workerGroups: [{replicas: 3, template: *appB}]}}

  declared keys pair the items, whatever else they have:
    crd:
      metadata: {name: fleets.example.com}
      spec:
        <<: *crdSpec
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  spec:
                    type: object
                    properties:
                      workerGroups:
                        type: array
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys: [zone]
                        items: {<<: *anything, required: [zone], properties: {zone: {type: string}, template: *anything}}
    manifest: *unnamed
    writes:
      - {rules: {host: *a}, create: {}, want: *bothA}
      - rules: {host: *b}
        replace: &renamed {/spec/workerGroups/0/groupName: other, /spec/workerGroups/1/zone: north}
        want: {<<: [*aAndB, *renamed]}

  templates in nested lists are paired at each level:
    manifest: {<<: *bare, spec: {jobs: [{name: x, pods: [*east]}]}}
    writes:
      - rules: {host: {match: *fleets, podTemplatePath: &nested "spec.jobs[*].pods[*].template", steps: *aSteps}}
        create: {}
        want: {/spec/jobs/0/pods/0: *eastA}
      - rules: {host: {match: *fleets, podTemplatePath: *nested, steps: *bSteps}}
        replace: &grown {/spec/jobs: [{name: w, pods: [*east]}, {name: x, pods: [*west, *east]}]}
        want: {/spec/jobs: [{name: w, pods: [{zone: east, replicas: 1, template: *appB}]}, {name: x, pods: [*westB, *eastA]}]}
      - {rules: {}, replace: *grown, unchanged: true}

  a head and its workers have histories of their own:
    manifest: *fleet
    writes:
      - rules: {head: {match: *fleets, podTemplatePath: spec.head.template, steps: *aSteps}, workers: *a}
        create: {}
        want: {<<: *bothA, /spec/head/template: *appA}
      - {rules: {}, replace: {}, unchanged: true}
      - {patch: &head {/spec/head/template/spec/subdomain: x}, want: {<<: [*bothA, *head]}}

  a changed mirror does not nest:
    manifest: *fleet
    writes:
      - rules: {mirror: {<<: *workers, steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'old.example')"}}}]}}
        create: {/spec/workerGroups/1: null}
        want: {/spec/workerGroups/1: null, /spec/workerGroups/0/template/spec/containers/0/image: old.example/docker.io/library/nginx}
      - rules: {mirror: {<<: *workers, steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'new.example')"}}}]}}
        patch: {/spec/workerGroups/0/template/spec/subdomain: x}
        want:
          /spec/workerGroups/1: null
          /spec/workerGroups/0/template/spec/subdomain: x
          /spec/workerGroups/0/template/spec/containers/0/image: new.example/docker.io/library/nginx

  a template that opts out loses its edits, and the others keep theirs:
    manifest: *fleet
    writes:
      - {rules: {host: *a}, create: {}, want: *bothA}
      - patch: &optOut {/spec/workerGroups/0/template/metadata/labels: {kubegraft.io/ignore: "true"}}
        want: {<<: *optOut, /spec/workerGroups/1/template: *appA}

  a forged record opts no template out, though another has opted out:
    manifest: *fleet
    writes:
      - {rules: {host: *a}, create: *optOut, want: {<<: *optOut, /spec/workerGroups/1/template: *appA}}
      - rules: {host: *a, sub: {<<: *workers, steps: [{target: Pod, set: {spec: {subdomain: ours}}}]}}
        restore: {}
        forge: ['"edits":[', '"edits":[{"path":"metadata.labels","was":{"kubegraft.io/ignore":"true"}},']
        want: {<<: *optOut, /spec/workerGroups/1/template: *appA, /spec/workerGroups/1/template/spec/subdomain: ours}

  what is added to an injected container stays with that template's:
    manifest: *fleet
    writes:
      - rules: {proxy: {<<: *workers, steps: [{target: Pod, default: {spec: {initContainers: [{name: proxy, image: "proxy:1"}]}}}]}}
        create: {}
        want:
          /spec/workerGroups/0/template/spec/initContainers: &proxy [{name: proxy, image: "proxy:1"}]
          /spec/workerGroups/1/template/spec/initContainers: *proxy
      - rules: {proxy: {<<: *workers, steps: [{target: Pod, default: {spec: {initContainers: [{name: proxy, image: "proxy:2"}]}}}]}}
        patch: {/spec/workerGroups/1/template/spec/initContainers/0/workingDir: /own}
        want:
          /spec/workerGroups/0/template/spec/initContainers: *proxy
          /spec/workerGroups/1/template/spec/initContainers: [{name: proxy, image: "proxy:2", workingDir: /own}]

  a rule for creation keeps its edit when a patch replaces the list:
    manifest: *fleet
    writes:
      - {rules: {host: {podTemplatePath: *path, steps: *aSteps, match: {<<: *fleets, operations: [CREATE]}}}, create: {}, want: *bothA}
      - patch: {/spec/workerGroups: [*cpu, *gpu], /spec/workerGroups/1/template/spec/subdomain: x}
        want: {<<: *bothA, /spec/workerGroups/1/template/spec/subdomain: x}

  to take over one of our values restarts nothing:
    manifest: *fleet
    writes:
      - rules: {host: {<<: *workers, steps: [{target: Pod, default: {spec: {hostname: a, subdomain: b}}}]}}
        create: {}
        want: {<<: *bothA, /spec/workerGroups/0/template/spec/subdomain: b, /spec/workerGroups/1/template/spec/subdomain: b}
      - {rules: {}, patch: {/spec/workerGroups: [*cpuA, *gpu]}, unchanged: true}
      - patch: &takenOver {/spec/workerGroups/0: *cpuA, /spec/workerGroups/0/template/spec/nodeName: x}
        want: {<<: *takenOver, /spec/workerGroups/1/template: *appA, /spec/workerGroups/1/template/spec/subdomain: b}

  an edit beside a named item's template is in the object's record:
    manifest: *fleet
    writes:
      - rules: {host: *a, least: {match: *fleets, steps: [{each: spec.workerGroups, default: {least: {$cel: self.replicas}}}]}}
        create: {}
        want: {<<: *bothA, /spec/workerGroups/0/least: 1, /spec/workerGroups/1/least: 2}
        has: ['"path":"spec.workerGroups[groupName=gpu].least"']
      - {rules: {}, patch: {}, want: *bothA, lacks: [least]}

  an item that a rule adds goes with that rule, whatever its template was given:
    manifest: *fleet
    writes:
      - rules:
          host: *a
          spare:
            match: {<<: *fleets, when: "size(object.spec.workerGroups) < 3"}
            steps:
              - set:
                  spec:
                    workerGroups:
                      $cel: >-
                        object.spec.workerGroups + [{'groupName': dyn('spare'), 'template': object.spec.head.template}]
        create: {}
        want: {/spec/workerGroups: [*cpuA, {groupName: gpu, replicas: 2, template: *appA}, {groupName: spare, template: *appA}]}
      - {replace: {}, unchanged: true}
      - {patch: {}, unchanged: true}
      - {rules: {host: *a}, patch: {}, want: *bothA}

  a record that has the list as one value is still followed:
    manifest: *fleet
    writes:
      - rules: {host: {match: *fleets, steps: [{each: spec.workerGroups, default: {template: {spec: {hostname: a}}}}]}}
        create: {}
        want: *bothA
        has: ['"path":"spec.workerGroups"']
      - {rules: {host: *b}, replace: {}, unchanged: true}
      - {patch: {}, unchanged: true}
      - replace: {/spec/workerGroups/1/template/spec/subdomain: x}
        want: {<<: *aAndB, /spec/workerGroups/1/template/spec/subdomain: x}

  a record that the CRD refuses in one template is still written in the others:
    crd:
      metadata: {name: fleets.example.com}
      spec:
        <<: *crdSpec
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  spec:
                    <<: *anything
                    properties:
                      workerGroups:
                        type: array
                        items:
                          <<: *anything
                          properties:
                            template:
                              <<: *anything
                              properties:
                                metadata:
                                  type: object
                                  properties: {annotations: {type: object, maxProperties: 1, additionalProperties: {type: string}}}
    manifest: *fleet
    writes:
      - rules: {host: *a}
        create: &annotated {/spec/workerGroups/0/template/metadata/annotations: {own: one}}
        want: {<<: [*bothA, *annotated]}
        has: [spec.hostname]
      - {replace: *annotated, unchanged: true}

  a template that lacks only what a later webhook fills in is unchanged:
    manifest: *fleet
    writes:
      - {rules: {}, create: &filled {/spec/workerGroups/0/template/spec/restartPolicy: Never}, want: *filled}
      - {rules: {host: *a}, replace: {}, want: {}}

  it has changed if a manager had sent the whole list:
    manifest: *fleet
    writes:
      - rules: {}
        create: &owned
          <<: *filled
          /metadata/managedFields: [{operation: Apply, fieldsV1: {"f:spec": {"f:workerGroups": {}}}}]
        want: *owned
      - {rules: {host: *a}, replace: {}, want: {/spec/workerGroups/0/template: *appA}}

  a wildcard's label leaves the templates of a deleted rule as they are:
    manifest: *fleet
    writes:
      - {rules: {host: *a}, create: {}, want: *bothA}
      - rules: {label: {match: {kinds: ["*"]}, steps: [{default: {metadata: {labels: {a: b}}}}]}}
        replace: {}
        want: {<<: *bothA, /metadata/labels/a: b}
