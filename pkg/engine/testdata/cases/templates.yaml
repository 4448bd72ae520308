# A podTemplatePath that goes through lists.
objects:
  - &app {spec: {containers: [{name: app, image: nginx}]}}
  - &fleet
    apiVersion: example.com/v1
    kind: Fleet
    metadata: {name: web}
    spec:
      head: {template: *app}
      workerGroups:
        - {groupName: cpu, replicas: 1, template: *app}
        - {groupName: gpu, replicas: 2, template: {spec: {containers: [{name: app, image: cuda}]}}}
  - &fleets {kinds: [example.com/Fleet]}
  - &workers {match: *fleets, podTemplatePath: &path "spec.workerGroups[*].template"}
  - &host {<<: *workers, steps: &hostSteps [{target: Pod, default: {spec: {hostname: a}}}]}
  - &limit {target: Containers, default: {resources: {limits: {memory: 1Gi}}}}
  - &object {type: object, x-kubernetes-preserve-unknown-fields: true}
  - &crd
    metadata: {name: fleets.example.com}
    spec:
      group: example.com
      scope: Namespaced
      names: {kind: Fleet, plural: fleets}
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
                    head: *object
                    workerGroups:
                      type: array
                      items:
                        type: object
                        properties:
                          groupName: {type: string}
                          replicas: {type: integer}
                          template:
                            type: object
                            properties:
                              metadata: *object
                              spec:
                                type: object
                                properties:
                                  hostname: {type: string, maxLength: 4}
                                  volumes: {type: array, items: *object}
                                  containers: {type: array, items: *object}

cases:
  every template in a list gets the steps, and is pod to them:
    rules:
      host: {<<: *workers, steps: [{target: Pod, set: {spec: {hostname: {$cel: "pod.spec.containers[0].image"}}}}]}
    object: *fleet
    want: {/spec/workerGroups/0/template/spec/hostname: nginx, /spec/workerGroups/1/template/spec/hostname: cuda}
    trace: ["host applied spec.workerGroups[groupName=cpu].template.spec.hostname spec.workerGroups[groupName=gpu].template.spec.hostname"]

  a path can go through several lists, and end in one:
    rules:
      host: {match: *fleets, podTemplatePath: "spec.jobs[*].spec.pods[*]", steps: *hostSteps}
    object: *fleet
    with: {/spec/jobs: [{name: a, spec: {pods: [*app, *app]}}, {name: b}, {name: c, spec: {pods: [*app]}}]}
    want: {/spec/jobs/0/spec/pods/0/spec/hostname: a, /spec/jobs/0/spec/pods/1/spec/hostname: a, /spec/jobs/2/spec/pods/0/spec/hostname: a}
    trace:
      - >-
        host applied spec.jobs[name=a].spec.pods[*]#0.spec.hostname spec.jobs[name=a].spec.pods[*]#1.spec.hostname
        spec.jobs[name=c].spec.pods[*]#0.spec.hostname

  an item that has no pod is passed over:
    rules: {host: *host}
    object: *fleet
    with: {/spec/workerGroups: [text, 1, [], {}, {template: []}, {template: {spec: {size: 1}}}, {template: *app}]}
    want: {/spec/workerGroups/6/template/spec/hostname: a}

  so is a value that is no list:
    rules: {host: *host}
    object: *fleet
    with: {/spec/workerGroups: {template: *app}}

  templates merge as pods do, though the CRD declares no keys and no groups:
    crd: *crd
    rules:
      scratch:
        <<: *workers
        steps:
          - {target: Pod, set: {spec: {volumes: [{name: tmp, emptyDir: {}}]}}}
          - {target: Containers, default: {env: [{name: TZ, value: UTC}]}}
    object: *fleet
    with:
      /spec/workerGroups/0/template/spec/volumes: [{name: own, emptyDir: {}}, {name: tmp, hostPath: {path: /tmp}}]
      /spec/workerGroups/1/template/spec/containers/0/env: [{name: TZ, value: CET}]
    want:
      /spec/workerGroups/0/template/spec/volumes/1: {name: tmp, emptyDir: {}}
      /spec/workerGroups/0/template/spec/containers/0/env: [{name: TZ, value: UTC}]
      /spec/workerGroups/1/template/spec/volumes: [{name: tmp, emptyDir: {}}]

  the list itself stays one value to a rule:
    rules:
      only: {<<: *workers, steps: [{set: {spec: {workerGroups: [{groupName: cpu}]}}}]}
    object: *fleet
    want: {/spec/workerGroups: [{groupName: cpu}]}

  match.os is judged on each template:
    rules: {host: {podTemplatePath: *path, steps: *hostSteps, match: {<<: *fleets, os: linux}}}
    object: *fleet
    with: {/spec/workerGroups/0/template/spec/os: {name: windows}}
    want: {/spec/workerGroups/1/template/spec/hostname: a}

  so is match.when, and a step on the object runs once if any template matches:
    rules:
      gpu:
        podTemplatePath: *path
        match: &gpu {<<: *fleets, when: "pod.spec.containers.exists(c, c.image == 'cuda')"}
        steps: &gpuSteps [{target: Pod, default: {spec: {hostname: a}}}, {set: {metadata: {labels: {gpu: some}}}}]
    object: *fleet
    want: {/spec/workerGroups/1/template/spec/hostname: a, /metadata/labels/gpu: some}

  a rule that matches no template is skipped:
    rules:
      gpu: {podTemplatePath: *path, match: *gpu, steps: *gpuSteps}
      windows: {podTemplatePath: *path, match: {<<: *fleets, os: windows}, steps: *gpuSteps}
    object: *fleet
    with: {/spec/workerGroups/1: null}
    trace: [gpu skipped match.when is true of no pod template, windows skipped the pod's operating system is not match.os]

  with no templates, only a rule that asks nothing of them matches:
    rules:
      any: {<<: *workers, steps: [{set: {metadata: {labels: {seen: once}}}}]}
      gpu: {podTemplatePath: *path, match: *gpu, steps: *gpuSteps}
      linux: {podTemplatePath: *path, match: {<<: *fleets, os: linux}, steps: *gpuSteps}
    object: *fleet
    with: {/spec/workerGroups: []}
    want: {/metadata/labels/seen: once}

  a variable that reads pod has a value for each template:
    rules:
      host:
        <<: *workers
        variables: &variables
          - {name: image, expression: "pod.spec.containers[0].image"}
          - {name: host, expression: "object.metadata.name + '-' + variables.image"}
        steps: [{target: Pod, set: {spec: {hostname: {$cel: variables.host}}}}]
    object: *fleet
    want: {/spec/workerGroups/0/template/spec/hostname: web-nginx, /spec/workerGroups/1/template/spec/hostname: web-cuda}

  a step on the object cannot read pod:
    rules: {label: {<<: *workers, steps: [{when: has(pod.spec.hostname), set: {metadata: {labels: {a: b}}}}]}}
    refused: [podTemplatePath stands for several, Pod or Containers]

  nor can it through a variable:
    rules: {label: {<<: *workers, variables: *variables, steps: [{set: {metadata: {labels: {a: {$cel: variables.host}}}}}]}}
    refused: [podTemplatePath stands for several]

  a path cannot choose among the items:
    rules: {host: {match: *fleets, steps: *hostSteps, podTemplatePath: "spec.workerGroups[groupName=a].template"}}
    refused: ["write [*]"]

  a path cannot start with a list:
    rules: {host: {match: *fleets, steps: *hostSteps, podTemplatePath: "[*].template"}}
    refused: [starts with a field]

  a path is checked against the CRD:
    crd: *crd
    rules:
      forgetful: {match: *fleets, steps: *hostSteps, podTemplatePath: spec.workerGroups.template}
      misspelt: {match: *fleets, steps: *hostSteps, podTemplatePath: "spec.workerGroup[*].template"}
      needless: {match: *fleets, steps: *hostSteps, podTemplatePath: "spec.head[*].template"}
    refused: [this is a list, did you mean "workerGroups", not a list]

  so are the steps:
    crd: *crd
    rules:
      absent: {<<: *workers, steps: [{target: Pod, set: {spec: {subdomain: a}}}]}
      long: {<<: *workers, steps: [{target: Pod, set: {spec: {hostname: longer}}}]}
    refused: [unknown field "subdomain", may not be more than 4]

  a failure names its template, and fails the whole rule:
    rules:
      host: {<<: *workers, steps: [{target: Containers, set: {workingDir: {$cel: "self.args[0]"}}}]}
    object: *fleet
    with: {/spec/workerGroups/0/template/spec/containers/0/args: [a]}
    says: 'spec.workerGroups\[groupName=gpu\].template.spec.containers\[name=app\]'

  so does one in match.when:
    rules: {host: {podTemplatePath: *path, steps: *hostSteps, match: {<<: *fleets, when: "pod.spec.subdomain == 'a'"}}}
    object: *fleet
    says: 'spec.workerGroups\[groupName=cpu\].template: .*subdomain'

  a default stands back only in the template where it is not valid:
    rules: {limit: {<<: *workers, steps: [*limit]}}
    object: *fleet
    with: {/spec/workerGroups/0/template/spec/containers/0/resources: &large {requests: {memory: 2Gi}}}
    want: {/spec/workerGroups/1/template/spec/containers/0/resources: &limited {limits: {memory: 1Gi}}}

  also if the items have no names:
    rules: {limit: {<<: *workers, steps: [*limit]}}
    object: *fleet
    with: {/spec/workerGroups: [{template: *app}, {template: {spec: {containers: [{name: app, image: nginx, resources: *large}]}}}]}
    want: {/spec/workerGroups/0/template/spec/containers/0/resources: *limited}

  and if it is the CRD that refuses it:
    crd: *crd
    rules:
      host: {<<: *workers, steps: [{target: Pod, default: {spec: {hostname: {$cel: "pod.spec.containers[0].image"}}}}]}
    object: *fleet
    want: {/spec/workerGroups/1/template/spec/hostname: cuda}

  only the template that is partial may lack a volume:
    rules:
      mount: {<<: *workers, steps: [{target: Containers, default: {volumeMounts: &mounts [{name: data, mountPath: /data}]}}]}
    object: *fleet
    with: {/spec/workerGroups/1/template/spec/containers/0/image: null}
    want: {/spec/workerGroups/1/template/spec/containers/0/volumeMounts: *mounts}

  each template must satisfy the selector beside it:
    rules:
      label: {<<: *workers, steps: [{target: Pod, set: {metadata: {labels: {app: other}}}}]}
    object: *fleet
    with: {/spec/workerGroups/1/selector: {matchLabels: {app: web}}, /spec/workerGroups/1/template/metadata: {labels: {app: web}}}
    says: 'would no longer match spec.workerGroups\[groupName=gpu\].selector'

  two spellings are one setting in each template:
    rules:
      account: {<<: *workers, steps: [{target: Pod, default: {spec: {serviceAccountName: ours}}}]}
    object: *fleet
    with: {/spec/workerGroups/0/template/spec/serviceAccount: own}
    want: {/spec/workerGroups/1/template/spec/serviceAccountName: ours}

  what an edit entails is done in each template:
    rules:
      class: {<<: *workers, steps: [{target: Pod, set: {spec: {priorityClassName: high}}}]}
    object: *fleet
    with: {/spec/workerGroups/1/template/spec/priority: 1}
    want:
      /spec/workerGroups/0/template/spec/priorityClassName: high
      /spec/workerGroups/1/template/spec/priorityClassName: high
      /spec/workerGroups/1/template/spec/priority: null

  one template can opt out:
    rules:
      host: *host
      sub: {match: *fleets, steps: [{each: spec.workerGroups, set: {template: {spec: {subdomain: b}}}}]}
    object: *fleet
    with: {/spec/workerGroups/0/template/metadata: {labels: {kubegraft.io/ignore: "true"}}}
    want: {/spec/workerGroups/1/template/spec/hostname: a, /spec/workerGroups/1/template/spec/subdomain: b}

  a controller's templates are all left alone:
    rules: {host: *host}
    object: *fleet
    with: {/metadata/ownerReferences: [{apiVersion: example.com/v1, kind: Navy, name: a, uid: "1", controller: true}]}

  only the template that an update changes gets a new rule:
    rules: {host: *host}
    object: *fleet
    stored: {/spec/workerGroups/1/template/spec/containers/0/image: older, /spec/workerGroups/0/replicas: 7}
    want: {/spec/workerGroups/1/template/spec/hostname: a}
    trace:
      - host applied spec.workerGroups[groupName=gpu].template.spec.hostname rollout:spec.workerGroups[groupName=cpu].template.spec.hostname

  a template is held at its new place if a rule removes an item before it:
    rules:
      host: *host
      prune: {match: *fleets, order: -1, steps: [{remove: ["spec.workerGroups[replicas=0]"]}]}
    object: *fleet
    with: {/spec/workerGroups: [{replicas: 0, template: &gone {spec: {containers: [{name: a, image: gone}]}}}, {template: *app}]}
    stored: {/spec/workerGroups: [{replicas: 1, template: *gone}, {template: *app}]}
    want: {/spec/workerGroups/0: null}

  rules with different paths work together, each with a pod's types:
    rules:
      head: {match: *fleets, podTemplatePath: spec.head.template, steps: [*limit]}
      label: {match: *fleets, steps: [{set: {metadata: {labels: {a: b}}}}]}
      workers: {<<: *workers, steps: [*limit]}
    object: *fleet
    with: {/spec/workerGroups/0/template/spec/containers/0/resources: *large}
    want:
      /metadata/labels/a: b
      /spec/head/template/spec/containers/0/resources: *limited
      /spec/workerGroups/1/template/spec/containers/0/resources: *limited

  so do two paths through one list:
    rules:
      leader: {match: *fleets, steps: *hostSteps, podTemplatePath: "spec.workerGroups[*].leader"}
      workers: *host
    object: *fleet
    with: {/spec/workerGroups/0/leader: *app}
    stored: {}
    want: {/spec/workerGroups/0/leader/spec/hostname: a}

  a rule in Audit mode names each template that it would change:
    rules: {host: {<<: *host, mode: Audit}}
    object: *fleet
    says: 'would change spec.workerGroups\[groupName=cpu\].template.spec.hostname, spec.workerGroups\[groupName=gpu\]'
