# What an apply, a replace or kubectl rollout undo makes of an object that has our edits.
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
  - &zone {match: {kinds: [Deployment, Pod]}, steps: [{target: Containers, default: {env: [{name: TZ, value: UTC}]}}]}
  - &zoned
    rules: {zone: *zone}
    create: {}
    want: &utc {/spec/template/spec/containers/0/env: [{name: TZ, value: UTC}]}
  - &probe {match: {kinds: [Deployment]}, steps: [{target: Containers, default: {readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}}}]}
  - &probed {/spec/template/spec/containers/0/readinessProbe: {tcpSocket: {port: 80}, periodSeconds: 5}}
  - &ownHandler {/spec/template/spec/containers/0/readinessProbe/exec: {command: [/ready]}}
  - &applierOfName
    operation: Apply
    fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"app"}': {
      "f:image": {}, "f:env": {'k:{"name":"TZ"}': {".": {}, "f:name": {}}}}}}}}}
  - &updaterOfValue
    operation: Update
    fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {'k:{"name":"app"}': {
      "f:env": {'k:{"name":"TZ"}': {"f:value": {}}}}}}}}}

cases:
  a field that is taken out of the user's struct gets the server's default, and not ours again:
    manifest: *deployment
    writes:
      - {rules: {probe: *probe}, create: {}, want: *probed}
      - patch: *ownHandler
        want: {/spec/template/spec/containers/0/readinessProbe: {exec: {command: [/ready]}, periodSeconds: 10}}

  an apply merges the user's struct into the one that replaced it:
    manifest: *deployment
    writes:
      - rules:
          no-probe: {match: {kinds: [Deployment]}, steps: [{target: Containers, remove: [readinessProbe]}]}
          probe: *probe
        create: {/spec/template/spec/containers/0/readinessProbe: {exec: {command: [/ready]}, periodSeconds: 5}}
        want: *probed
      - {patch: *ownHandler, unchanged: true}

  a last applied configuration that has another value claims nothing:
    manifest: *deployment
    writes:
      - *zoned
      - rules: {}
        patch: &stale
          <<: *restart
          /metadata/annotations/kubectl.kubernetes.io~1last-applied-configuration: >-
            {"spec": {"template": {"spec": {"containers": [{"name": "app", "env": [{"name": "TZ", "value": "CET"}]}]}}}}
        want: *stale

  an applier that has lost all but an item's name claims nothing:
    manifest: *deployment
    writes:
      - *zoned
      - rules: {}
        patch: &undone {<<: *restart, /metadata/managedFields: [*applierOfName, *updaterOfValue]}
        want: *undone

  an applier that sends only an item's name gets that:
    manifest: *deployment
    writes:
      - *zoned
      - rules: {}
        patch: &blanked {<<: *restart, /metadata/managedFields: [*applierOfName]}
        want: {<<: *blanked, /spec/template/spec/containers/0/env: [{name: TZ}]}

  what others added to an injected container goes with it, and is not recorded:
    manifest: *deployment
    writes:
      - rules: {logs: {match: {kinds: [Deployment]}, steps: [{target: Pod, default: {spec: {containers: [{name: logs, image: logs}]}}}]}}
        create: {}
        want: {/spec/template/spec/containers: [{name: app, image: nginx}, {name: logs, image: logs}]}
      - rules: {}
        patch: {<<: *restart, /spec/template/spec/containers/1/tty: true}
        want: *restart
        lacks: [version]

  a replace keeps the edit of a rule for CREATE:
    manifest: *deployment
    writes:
      - rules: {ready: {match: {kinds: [Deployment], operations: [CREATE]}, steps: [{default: {spec: {minReadySeconds: 5}}}]}}
        create: {}
        want: {/spec/minReadySeconds: 5}
      - {replace: {}, unchanged: true}

  a record keeps its order when a guard keeps some of its edits:
    manifest: {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: nginx}]}}
    writes:
      - rules:
          mirror: &mirror {match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: mirrored}}]}
          team: &team {match: {kinds: [Pod]}, steps: [{default: {metadata: {labels: {team: shop}}}}]}
          zone: *zone
        create: {}
        want: {/metadata/labels: {team: shop}, /spec/containers/0: {name: app, image: mirrored, env: [{name: TZ, value: UTC}]}}
      - {rules: {mirror: *mirror, team: *team}, patch: {/spec/containers/0/image: nginx}, unchanged: true}

  a zero that the API server filled in because of our edit is not the user's:
    manifest: *deployment
    writes:
      - rules: {recreate: {match: {kinds: [Deployment]}, steps: [{set: {spec: {strategy: {type: Recreate}}}}]}}
        create: {/spec/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}}
        want: {/spec/strategy: {type: Recreate}}
      - rules: {}
        patch:
          /spec/strategy/rollingUpdate: {maxSurge: 0, maxUnavailable: 3}
          /metadata/managedFields: &applier [{operation: Apply, fieldsV1: {"f:spec": {"f:strategy": {"f:rollingUpdate": {"f:maxUnavailable": {}}}}}}]
        want:
          /spec/strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 3}}
          /metadata/managedFields: *applier

  a field that one rule added to another's struct gets the server's default too:
    manifest: *deployment
    writes:
      - rules:
          handler: {match: {kinds: [Deployment]}, steps: [{target: Containers, default: {readinessProbe: {tcpSocket: {port: 80}}}}]}
          probe: *probe
        create: {}
        want: *probed
      - patch: *ownHandler
        want: {/spec/template/spec/containers/0/readinessProbe: {exec: {command: [/ready]}, periodSeconds: 10}}
