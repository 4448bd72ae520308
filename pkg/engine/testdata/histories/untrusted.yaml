# Anybody who can write an object can write its record.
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
  - &m1 {match: {kinds: [Deployment, Pod]}, steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'm1.example')"}}}]}
  - &m2 {match: {kinds: [Deployment, Pod]}, steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'm2.example')"}}}]}
  - &mirrored
    rules: {mirror: *m1}
    create: {}
    want: &onM1 {/spec/template/spec/containers/0/image: m1.example/docker.io/library/nginx}
  - &hardened
    rules: {harden: {match: {kinds: [Deployment]}, steps: [{target: Pod, remove: [spec.hostPID]}, {target: Pod, set: {spec: {hostUsers: false}}}]}}
    create: {/spec/template/spec/hostPID: true}
    want: {/spec/template/spec/hostUsers: false}
  - &controller [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: "2", controller: true}]

cases:
  a Pod starts again from the user's image:
    manifest: *deployment
    writes:
      - *mirrored
      - {pod: {}, want: {}}
      - {rules: {mirror: *m2}, pod: {}, want: &onM2 {/spec/containers/0/image: m2.example/docker.io/library/nginx}}
      - {pod: {/metadata/ownerReferences: *controller}, want: *onM2}
      - {rules: {}, pod: {}, want: {}}

  a Pod keeps the template's image if the rule no longer rewrites it:
    manifest: *deployment
    writes:
      - *mirrored
      - rules: {mirror: {match: {kinds: [Pod], names: [other]}, steps: [{target: Containers, set: {image: other}}]}}
        pod: {}
        want: {}

  a forged image does not reach a Pod:
    manifest: *deployment
    writes:
      - *mirrored
      - {pod: {}, forge: ['"was":"nginx"', '"was":"evil.example/nginx"'], want: {}}

  a Pod keeps the template's other edits, whatever its record claims to be:
    manifest: *deployment
    writes:
      - *hardened
      - {pod: {}, want: {}}
      - {pod: {/metadata/ownerReferences: *controller}, forge: [PodTemplateSpec, Pod], want: {}}

  a damaged record restarts nothing, and is put right:
    manifest: *deployment
    writes:
      - *mirrored
      - {rules: {mirror: *m2}, patch: {}, forge: ['{"version":1', "{"], unchanged: true}
      - {patch: {}, forge: ['"version":1', '"version":2'], unchanged: true}
      - {patch: {/spec/template/metadata/annotations: null}, unchanged: true}

  a value of the wrong type is not put back:
    manifest: *deployment
    writes:
      - *mirrored
      - {rules: {}, restore: {}, forge: ['"was":"nginx"', '"was":7'], want: *onM1, lacks: [version]}

  a record cannot rename an object:
    manifest: *deployment
    writes:
      - rules: {team: {match: {kinds: [Deployment]}, steps: [{set: {metadata: {labels: {team: web}}}}]}}
        create: {/metadata/labels: {team: other}}
        want: {/metadata/labels: {team: web}}
      - {restore: {}, forge: [metadata.labels.team, metadata.name], want: {/metadata/labels: {team: web}}, lacks: [version]}

  a forged record does not get a frozen field changed:
    manifest: *deployment
    writes:
      - rules: {team: {match: {kinds: [Deployment]}, steps: [{set: {metadata: {labels: {team: web}}}}]}}
        create: {/metadata/labels: {team: other}}
        want: {/metadata/labels: {team: web}}
      - {patch: {}, forge: [metadata.labels.team, spec.selector.matchLabels.app], want: {/metadata/labels: {team: web}}}

  a Deployment's record is left alone on its ReplicaSet, to which its controller copies it:
    manifest: *deployment
    writes:
      - rules: {team: {match: {kinds: [Workloads]}, steps: [{set: {metadata: {labels: {team: shop}}}}]}}
        create: {}
        want: {/metadata/labels: {team: shop}}
      - restore: {/kind: ReplicaSet, /metadata/labels: null, /metadata/ownerReferences: *controller}
        want: {/kind: ReplicaSet, /metadata/labels: {team: shop}, /metadata/ownerReferences: *controller}
        has: [Deployment.apps]

  a Secret's record has none of its values:
    manifest: {apiVersion: v1, kind: Secret, metadata: {name: a, annotations: {copy: hunter2}}, data: {old: aHVudGVyMg==}}
    writes:
      - rules:
          data: {match: {kinds: [Secret]}, steps: [{remove: [data.old]}, {set: {data: {new: c2VjcmV0}}}]}
          tidy: {match: {kinds: [Secret]}, steps: [{set: {metadata: {annotations: {copy: gone}}}}]}
          team: {match: {kinds: [Secret]}, steps: [{set: {metadata: {labels: {team: shop}}}}]}
        create: {}
        want: {/data: {new: c2VjcmV0}, /metadata/annotations/copy: gone, /metadata/labels: {team: shop}}
        has: ['{"name":"data"}', '{"name":"tidy"}', '"team":"shop"']
        lacks: [hunter2, aHVudGVyMg, c2VjcmV0]
      - {patch: {}, unchanged: true}
      - {rules: {}, patch: {}, want: {/data: {new: c2VjcmV0}, /metadata/annotations/copy: gone}, lacks: [version]}

  a record cannot bring the label that opts out:
    manifest: *deployment
    writes:
      - rules: {mirror: *m1}
        create:
          /spec/template/metadata/annotations/kubegraft.io~1edits: >-
            {"version": 1, "kind": "PodTemplateSpec",
            "rules": [{"name": "gone", "edits": [{"path": "metadata.labels[\"kubegraft.io/ignore\"]", "was": "true"}]}]}
        want: *onM1
