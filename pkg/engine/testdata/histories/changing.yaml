# Rules change, and objects follow them when their templates change, but no sooner.
objects:
  - &deployment
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: web}
    spec:
      selector: {matchLabels: {app: web}}
      template:
        metadata: {labels: {app: web}}
        spec:
          containers: [{name: app, image: nginx}]
  - &restart {/spec/template/metadata/annotations/restarted: now}
  - &proxy {match: {kinds: [Deployment]}, steps: [{target: Containers, default: {env: [{name: PROXY, value: p}]}}]}
  - &agent1 {match: {kinds: [Deployment]}, steps: [{target: Pod, default: {spec: {initContainers: [{name: agent, image: "agent:1"}]}}}]}
  - &agent2 {match: {kinds: [Deployment]}, steps: [{target: Pod, default: {spec: {initContainers: [{name: agent, image: "agent:2"}]}}}]}

cases:
  a deleted rule's edits wait for a restart, but those outside the template do not:
    manifest: *deployment
    writes:
      - rules:
          proxy: *proxy
          team: {match: {kinds: [Deployment]}, steps: [{set: {metadata: {labels: {team: shop}}}}]}
        create: {}
        want: {/metadata/labels: {team: shop}, /spec/template/spec/containers/0/env: &env [{name: PROXY, value: p}]}
      - rules: {}
        patch: {/spec/replicas: 3}
        want: {/spec/replicas: 3, /spec/template/spec/containers/0/env: *env}
        withdrawn: ["proxy spec.template.spec.containers[name=app].env rollout", team metadata.labels]
        lacks: [team]
      - {replace: {/spec/replicas: 3}, unchanged: true}
      - {patch: *restart, want: {<<: *restart, /spec/replicas: 3}, lacks: [version]}

  a default gives way to the user's other source of the value:
    manifest: *deployment
    writes:
      - {rules: {proxy: *proxy}, create: {}, want: {/spec/template/spec/containers/0/env: *env}}
      - patch: {/spec/template/spec/containers/0/env/0/valueFrom: &source {secretKeyRef: {name: proxy, key: url}}}
        want: {/spec/template/spec/containers/0/env: [{name: PROXY, valueFrom: *source}]}
        lacks: [version]

  a value that the user changes is theirs:
    manifest: *deployment
    writes:
      - {rules: {proxy: *proxy}, create: {}, want: {/spec/template/spec/containers/0/env: *env}}
      - rules: {}
        patch: {/spec/template/spec/containers/0/env/0/value: mine}
        want: {/spec/template/spec/containers/0/env: [{name: PROXY, value: mine}]}

  a value that a manifest has is the user's, though it is the one that we added:
    manifest: *deployment
    writes:
      - {rules: {proxy: *proxy}, create: {}, want: &own {/spec/template/spec/containers/0/env: *env}}
      - {replace: *own, want: *own, lacks: [version]}

  an edit that is made again keeps its place:
    manifest: *deployment
    writes:
      - {rules: {proxy: *proxy}, create: {}, want: {/spec/template/spec/containers/0/env: *env}}
      - patch: &both {/spec/template/spec/containers/0/env: [{name: PROXY, value: p}, {name: OWN, value: o}]}
        want: *both
        has: [PROXY]

  a sidecar upgrades, and keeps what others added to it:
    manifest: *deployment
    writes:
      - {rules: {agent: *agent1}, create: {}, want: {/spec/template/spec/initContainers: [{name: agent, image: "agent:1"}]}}
      - patch: {/spec/template/spec/initContainers/0/env: *env}
        want: {/spec/template/spec/initContainers: [{name: agent, image: "agent:1", env: *env}]}
      - rules: {agent: *agent2}
        patch: *restart
        want: {<<: *restart, /spec/template/spec/initContainers: [{name: agent, image: "agent:2", env: *env}]}
      - {rules: {}, patch: {/spec/template/metadata/annotations/restarted: again}, want: {/spec/template/metadata/annotations/restarted: again}}

  what others add to a sidecar does not escape the rules:
    manifest: *deployment
    writes:
      - rules:
          agent: *agent1
          harden: {match: {kinds: [Deployment]}, steps: [{target: Containers, containers: {types: [Init]}, remove: [securityContext]}]}
        create: {}
        want: &sidecar {/spec/template/spec/initContainers: [{name: agent, image: "agent:1"}]}
      - {patch: {/spec/template/spec/initContainers/0/securityContext: {privileged: true}}, want: *sidecar}

  a sidecar whose image the user has chosen is theirs:
    manifest: *deployment
    writes:
      - {rules: {agent: *agent1}, create: {}, want: *sidecar}
      - rules: {agent: *agent2}
        patch: {/spec/template/spec/initContainers/0/image: "agent:debug"}
        want: {/spec/template/spec/initContainers: [{name: agent, image: "agent:debug"}]}

  a new value of the user's is remembered, though the rule overwrites it as before:
    manifest: *deployment
    writes:
      - rules: {host: {match: {kinds: [Deployment]}, steps: [{target: Pod, set: {spec: {hostname: fixed}}}]}}
        create: {/spec/template/spec/hostname: first}
        want: &fixed {/spec/template/spec/hostname: fixed}
      - {patch: &second {/spec/template/spec/hostname: second}, want: *fixed}
      - {rules: {}, patch: *restart, want: {<<: [*restart, *second]}}

  a removed item goes back to its place:
    manifest: *deployment
    writes:
      - rules: {strip: {match: {kinds: [Deployment]}, steps: [{target: Containers, remove: ["env[name=B]", "env[name=C]"]}]}}
        create: &four {/spec/template/spec/containers/0/env: [{name: A}, {name: B}, {name: C}, {name: D}]}
        want: {/spec/template/spec/containers/0/env: [{name: A}, {name: D}]}
      - {rules: {}, replace: *four, unchanged: true}
      - {patch: *restart, want: {<<: [*restart, *four]}}

  a removed value that the user has dropped from their manifest does not come back:
    manifest: *deployment
    writes:
      - rules: {strip: {match: {kinds: [Deployment]}, steps: [{target: Pod, remove: [spec.hostPID]}]}}
        create: {/spec/template/spec/hostPID: true}
        want: {}
      - rules: {}
        patch: &applied
          <<: *restart
          /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: '{"spec": {"template": {"spec": {"containers": []}}}}'
        want: *applied

  a deleted rule's volume stays while the user mounts it:
    manifest: *deployment
    writes:
      - rules:
          cache: {match: {kinds: [Deployment]}, steps: [{target: Pod, default: {spec: {hostname: a, volumes: [&cache {name: cache, emptyDir: {}}]}}}]}
        create: {}
        want: {/spec/template/spec/hostname: a, /spec/template/spec/volumes: [*cache]}
      - rules: {}
        patch: &mount {/spec/template/spec/containers/0/volumeMounts: [{name: cache, mountPath: /cache}]}
        want: {<<: *mount, /spec/template/spec/volumes: [*cache]}
        has: [volumes]
      - {patch: {/spec/template/spec/containers/0/volumeMounts: null}, want: {}}

  a deleted rule's label stays while the frozen selector has it:
    manifest: *deployment
    writes:
      - rules:
          tier:
            match: {kinds: [Deployment]}
            steps: [{set: {spec: {selector: {matchLabels: {tier: web}}, template: {metadata: {labels: {tier: web}}}}}}]
        create: {}
        want: &tier {/spec/selector/matchLabels/tier: web, /spec/template/metadata/labels/tier: web}
      - {rules: {}, patch: *restart, want: {<<: [*restart, *tier]}}
      - {replace: {}, want: *tier}

  the API server's copy of a service account goes with it:
    manifest: *deployment
    writes:
      - rules: {account: {match: {kinds: [Deployment]}, steps: [{target: Pod, default: {spec: {serviceAccountName: runner}}}]}}
        create: {}
        want: {/spec/template/spec/serviceAccountName: runner}
      - {rules: {}, patch: {<<: *restart, /spec/template/spec/serviceAccount: runner}, want: *restart}

  a template that comes to opt out loses its edits:
    manifest: *deployment
    writes:
      - {rules: {proxy: *proxy}, create: {}, want: {/spec/template/spec/containers/0/env: *env}}
      - {patch: &ignore {/spec/template/metadata/labels/kubegraft.io~1ignore: "true"}, want: *ignore, lacks: [version]}

  what a rule for CREATE wrote stays, and in the template until the rule is deleted:
    manifest: *deployment
    writes:
      - rules:
          once:
            match: {kinds: [Deployment], operations: [CREATE]}
            steps: [{default: {spec: {paused: true}}}, {target: Containers, default: {env: *env}}]
        create: {}
        want: &once {/spec/paused: true, /spec/template/spec/containers/0/env: *env}
      - {patch: *restart, want: {<<: [*restart, *once]}}
      - {rules: {}, patch: {/spec/template/metadata/annotations/restarted: null}, want: {/spec/paused: true}}

  what a rule for CREATE wrote gives way to the user too:
    manifest: *deployment
    writes:
      - rules: {once: {match: {kinds: [Deployment], operations: [CREATE]}, steps: [{target: Containers, default: {env: *env}}]}}
        create: {}
        want: {/spec/template/spec/containers/0/env: *env}
      - patch: {/spec/template/spec/containers/0/env/0/valueFrom: *source}
        want: {/spec/template/spec/containers/0/env: [{name: PROXY, valueFrom: *source}]}

  what a rule took from the user stays when another writes, and the record does not grow:
    manifest: *deployment
    writes:
      - rules:
          first: {match: {kinds: [Deployment]}, steps: [{default: {metadata: {labels: {first: {$cel: request.userInfo.username}}}}}]}
          last: {match: {kinds: [Deployment]}, steps: [{set: {metadata: {labels: {last: {$cel: request.userInfo.username}}}}}]}
        user: user-a
        create: {}
        want: {/metadata/labels: {first: user-a, last: user-a}}
      - {user: user-b, patch: {}, want: {/metadata/labels: {first: user-a, last: user-b}}}
      - {user: user-c, patch: {}, want: {/metadata/labels: {first: user-a, last: user-c}}, lacks: [user-b]}

  another installation's edits are for that one to take out:
    manifest: *deployment
    writes:
      - {installation: first, rules: {proxy: *proxy}, create: {}, want: {/spec/template/spec/containers/0/env: *env}}
      - rules: {agent: *agent1}
        restore: {}
        want: {<<: *sidecar, /spec/template/spec/containers/0/env: *env}
        has: ['"name":"proxy","by":"first"', '"name":"agent","edits"']
      - {installation: first, rules: {}, replace: {}, unchanged: true}
      - {patch: *restart, want: {<<: [*restart, *sidecar]}, lacks: [first]}

  an installation that is renamed still knows its rules' edits:
    manifest: *deployment
    writes:
      - {installation: first, rules: {agent: *agent1}, create: {}, want: *sidecar}
      - installation: second
        rules: {agent: *agent2}
        patch: *restart
        want: {<<: *restart, /spec/template/spec/initContainers: [{name: agent, image: "agent:2"}]}
        lacks: [first]

  rules that do not settle together leave no old edit to nest in:
    manifest: *deployment
    writes:
      - rules:
          first: &first {match: {kinds: [Deployment]}, steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'm1.example')"}}}]}
        create: {}
        want: {/spec/template/spec/containers/0/image: m1.example/docker.io/library/nginx}
      - rules:
          first: *first
          ahead: {match: {kinds: [Deployment]}, steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'm2.example')"}}}]}
        patch: *restart
        warns: does not settle
        want: {<<: *restart, /spec/template/spec/containers/0/image: m2.example/docker.io/library/nginx}
