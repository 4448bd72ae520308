# A rule's own variables, the objects that they look up, and what registries tell.
objects:
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, labels: {app: web}}
    spec:
      serviceAccountName: api
      containers: [{name: app, image: "nginx:1.27"}]
  - &cluster
    - {apiVersion: v1, kind: ConfigMap, metadata: {namespace: platform, name: mirror}, data: {host: m.example, "not a key": "s3cret value"}}
    - {apiVersion: v1, kind: ServiceAccount, metadata: {namespace: shop, name: api, annotations: {role: reader}}}
    - {apiVersion: v1, kind: ServiceAccount, metadata: {namespace: other, name: admin, annotations: {role: root}}}
    - {apiVersion: v1, kind: Node, metadata: {name: one, labels: {zone: a}}}
    - apiVersion: v1
      kind: Secret
      metadata: {namespace: shop, name: db, resourceVersion: "7", labels: {tier: gold}, annotations: {copy: czNjcmV0}}
      data: {password: czNjcmV0}
  - &settings {name: settings, lookup: {kind: ConfigMap, namespace: platform, name: mirror}}
  - &account {name: account, lookup: {kind: ServiceAccount, name: {$cel: pod.spec.serviceAccountName}}}
  - &label [{set: {metadata: {labels: {a: b}}}}]
  - &role [{set: {metadata: {labels: {role: {$cel: variables.account.metadata.annotations.role}}}}}]
  - &images
    docker.io/library/nginx:1.27: &nginx
      digest: sha256:1111111111111111111111111111111111111111111111111111111111111111
      labels: {dir: /srv}
      annotations: {base: debian}
    docker.io/library/nginx:latest: *nginx
    docker.io/library/nginx@sha256:1111111111111111111111111111111111111111111111111111111111111111: *nginx
  - &pin {match: {kinds: [Pod]}, steps: [{target: Containers, set: {image: {$cel: images.resolve(self.image)}}}]}

cases:
  a variable reads those before it, and match.when reads them all:
    rules:
      mirror:
        match: {kinds: [Workloads, Pod], when: "variables.host != ''"}
        variables: [*settings, {name: host, expression: variables.settings.data.host}]
        steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, variables.host)"}}}]
    objects: *cluster
    object: *pod
    want: {/spec/containers/0/image: "m.example/docker.io/library/nginx:1.27"}

  a variable sees the object as it was before the steps:
    rules:
      move:
        match: {kinds: [Pod]}
        variables: [{name: app, expression: "object.metadata.?labels.?app"}]
        steps:
          - remove: [metadata.labels.app]
          - set: {metadata: {labels: {name: {$cel: variables.app}}}}
    object: *pod
    want: {/metadata/labels: {name: web}}

  a variable that is not reached is not worked out:
    rules:
      lazy:
        match: {kinds: [Pod], when: "true || variables.bad == 1 || variables.absent != null"}
        variables: [{name: bad, expression: 1 / 0}, {name: absent, lookup: {kind: ConfigMap, name: none}}]
        steps: *label
    object: *pod
    want: {/metadata/labels/a: b}

  a variable keeps a value that is not JSON:
    rules:
      size:
        match: {kinds: [Pod]}
        variables: [{name: floor, expression: "quantity('1Gi')"}]
        steps: [{when: "variables.floor.isGreaterThan(quantity('1Mi'))", set: {metadata: {labels: {a: b}}}}]
    object: *pod
    want: {/metadata/labels/a: b}

  a variable's structs mix with the object's:
    rules:
      all:
        match: {kinds: [Pod]}
        variables: [{name: inits, expression: "pod.spec.?initContainers.orValue([])"}]
        steps: [{set: {metadata: {labels: {count: {$cel: "size(variables.inits + object.spec.containers)"}}}}}]
    object: *pod
    want: {/metadata/labels/count: "1"}

  a variable brings the namespace that it reads:
    rules:
      team:
        match: {kinds: [Pod]}
        variables: [{name: team, expression: namespaceObject.metadata.labels.team}]
        steps: [{set: {metadata: {labels: {team: {$cel: variables.team}}}}}]
    namespace: {labels: {team: shop}}
    object: *pod
    want: {/metadata/labels/team: shop}

  a loop's variable may still be called variables:
    rules:
      old: {match: {kinds: [Pod], when: "pod.spec.containers.all(variables, variables.name == 'app')"}, steps: *label}
    object: *pod
    want: {/metadata/labels/a: b}

  a failure names the variable at fault:
    rules:
      chain:
        match: {kinds: [Pod]}
        variables: [{name: team, expression: object.metadata.labels.team}, {name: upper, expression: variables.team.upperAscii()}]
        steps: [{set: {metadata: {labels: {a: {$cel: variables.upper}}}}}]
    object: *pod
    says: "metadata.labels.a: variables.team: no such key: team, in `object.metadata.labels.team`"

  the error of an expression can be absorbed, as in a native policy:
    rules:
      absorb:
        match: {kinds: [Pod], when: "variables.bad == 1 || true"}
        variables: [{name: bad, expression: 1 / 0}]
        steps: *label
    object: *pod
    want: {/metadata/labels/a: b}

  a lookup with no namespace looks in the request's:
    rules:
      role: {match: {kinds: [Pod]}, variables: [*account], steps: *role}
    objects: *cluster
    object: *pod
    want: {/metadata/labels/role: reader}

  an absent object fails that rule alone:
    rules:
      role: {match: {kinds: [Pod]}, variables: [*account], steps: *role}
      other: {match: {kinds: [Pod]}, steps: *label}
    objects: *cluster
    object: *pod
    with: {/spec/serviceAccountName: admin}
    want: {/metadata/labels/a: b}
    says: 'rule "role" failed: metadata.labels.role: variables.account: there is no ServiceAccount of that name in namespace "shop"$'

  an absent object cannot be absorbed:
    rules:
      absorb:
        match: {kinds: [Pod], when: "variables.host == '' || true"}
        variables: [*settings, {name: host, expression: variables.settings.data.host}]
        steps: *label
    object: *pod
    says: 'variables.settings: there is no ConfigMap "mirror" in namespace "platform"$'

  an optional lookup is null:
    rules:
      role:
        match: {kinds: [Pod], when: variables.account == null}
        variables: [{name: account, lookup: {kind: ServiceAccount, name: {$cel: "object.metadata.labels.?account"}, optional: true}}]
        steps: [{set: {metadata: {labels: {role: {$cel: "variables.account.?metadata.?annotations.?role.orValue('none')"}}}}}]
    objects: *cluster
    object: *pod
    want: {/metadata/labels/role: none}

  a cluster-scoped object is found from any namespace:
    rules:
      zone:
        match: {kinds: [Pod]}
        variables: [{name: node, lookup: {kind: Node, name: one}}]
        steps: [{set: {metadata: {labels: {$cel: variables.node.metadata.labels}}}}]
    objects: *cluster
    object: *pod
    want: {/metadata/labels/zone: a}

  a Secret shows three things, also to dyn:
    rules:
      secret:
        match: {kinds: [Pod]}
        variables: [{name: db, lookup: {kind: Secret, name: db}}]
        steps: [{set: {metadata: {annotations: {keys: {$cel: "(dyn(variables.db).map(k, k) + dyn(variables.db.metadata).map(k, k)).join(' ')"}}}}}]
    objects: *cluster
    object: *pod
    want: {/metadata/annotations: {keys: metadata labels name resourceVersion}}

  no message quotes a value that was looked up:
    rules:
      argument: {match: {kinds: [Pod]}, variables: [*settings], steps: [{set: {metadata: {labels: {a: {$cel: "images.tag(variables.settings.data['not a key'])"}}}}}]}
      result: {match: {kinds: [Pod]}, variables: [*settings], steps: [{set: {metadata: {labels: {a: {$cel: "variables.settings.data['not a key']"}}}}}]}
      valid: {match: {kinds: [Pod]}, variables: [*settings], steps: [{target: Containers, set: {env: [{name: {$cel: "variables.settings.data.host + '='"}, value: x}]}}]}
    objects: *cluster
    object: *pod
    says: >-
      ^[^3]*not an image reference[^3]*the expression's result is not a valid value here
      kubegraft: rule "valid" failed: spec.containers\[name=app\].env\[\*\].name: [^.]*$

  nor does a rule in Audit mode quote a key:
    rules:
      audit: {mode: Audit, match: {kinds: [Pod]}, variables: [*settings], steps: [{set: {metadata: {labels: {$cel: "{variables.settings.data.host: 'x'}"}}}}]}
    objects: *cluster
    object: *pod
    says: 'would change metadata.labels\[\*\]$'

  has tells whether an optional lookup found anything:
    rules:
      both:
        match: {kinds: [Pod]}
        variables: [*settings, {name: absent, lookup: {kind: ConfigMap, name: absent, optional: true}}]
        steps:
          - set:
              metadata:
                labels:
                  a: {$cel: "string(has(variables.settings)) + '-' + string(has(variables.absent))"}
                  b: {$cel: "variables.?absent.data.host.orValue('none')"}
    objects: *cluster
    object: *pod
    want: {/metadata/labels/a: true-false, /metadata/labels/b: none}

  a name that was meant to be computed is refused:
    rules:
      typo: {match: {kinds: [Pod]}, variables: [{name: a, lookup: {kind: ServiceAccount, name: pod.spec.serviceAccountName}}], steps: *label}
      role: {match: {kinds: [Pod]}, variables: [{name: a, lookup: {kind: ClusterRole, name: "system:Any"}}], steps: *label}
    refused: ['rule "typo": spec.variables[0].lookup.name: no ServiceAccount can have the name']

  a denial starts with the rule's message:
    rules:
      role: {onError: Deny, message: "Create the ServiceAccount\nfirst, 100%s.", match: {kinds: [Pod]}, variables: [*account], steps: *role}
    object: *pod
    denied: true
    says: '^rule "role" failed: Create the ServiceAccount first, 100%s\. \(.*there is no ServiceAccount'

  mistakes in variables are refused at load:
    rules:
      wrong:
        message: Go away.
        match: {kinds: [Pod, Node]}
        variables:
          - {name: early, expression: variables.late}
          - {name: late, expression: self.name}
          - {name: my-name, expression: "1"}
          - {name: late, expression: "1"}
          - {name: both, expression: "1", lookup: {kind: Node, name: a}}
          - {name: typo, lookup: {kind: Configmap, name: a}}
          - {name: many, lookup: {kind: Workloads, name: a}}
          - {name: path, lookup: {kind: Node, name: a/b}}
          - {name: glob, lookup: {kind: Node, name: "*"}}
          - {name: nameless, lookup: {kind: Node}}
          - {name: scoped, lookup: {kind: Node, namespace: a, name: a}}
          - {name: nowhere, lookup: {kind: ConfigMap, name: {$cel: "1"}}}
          - {name: chosen, lookup: {kind: ConfigMap, namespace: {$cel: object.metadata.name}, name: a}}
          - {name: db, lookup: {kind: Secret, namespace: a, name: db}}
          - {name: leak, expression: variables.db.data.password}
          - {name: field, expression: variables.scoped.spec.podcidr}
          - {name: number, expression: "1"}
        steps: [{when: variables.number, set: {metadata: {labels: {a: {$cel: variables.nope}}}}}]
    refused:
      - "spec.message: this is for a denial, so it needs onError: Deny"
      - "variables[0].expression: CEL 1:1: no variable is declared before this"
      - "variables[1].expression: CEL 1:1: self exists only in a step"
      - '"my-name" is not a valid name'
      - there is already a variable named "late"
      - "variables[4]: a variable needs exactly one of expression and lookup"
      - did you mean "ConfigMap"?
      - a lookup needs one kind
      - '"a/b" is not the name of one object'
      - '"*" is not the name of one object'
      - "variables[9].lookup.name: want the name of one object"
      - a Node is in no namespace
      - the request has no namespace in which to find the ConfigMap; name one (for Node)
      - want a string, but "1" gives int
      - "variables[12].lookup.namespace: want a string"
      - unknown field "data"
      - did you mean "podCIDR"?
      - want a boolean, but "variables.number" gives int
      - unknown variable "nope"

  an image is pinned with its tag:
    rules: {pin: *pin}
    images: *images
    object: *pod
    with: {/spec/containers: [{name: a, image: "nginx:1.27"}, {name: b, image: nginx}, {name: c, image: "other@sha256:2222222222222222222222222222222222222222222222222222222222222222"}]}
    want:
      /spec/containers/0/image: nginx:1.27@sha256:1111111111111111111111111111111111111111111111111111111111111111
      /spec/containers/1/image: nginx:latest@sha256:1111111111111111111111111111111111111111111111111111111111111111

  labels and annotations are read of a pinned image too:
    rules:
      pin: *pin
      read:
        match: {kinds: [Pod], when: "pod.spec.containers.all(c, 'dir' in images.labels(c.image))"}
        steps: [{target: Containers, set: {workingDir: {$cel: "images.labels(self.image).dir + '/' + images.annotations(self.image).base"}}}]
    images: *images
    object: *pod
    want:
      /spec/containers/0/image: nginx:1.27@sha256:1111111111111111111111111111111111111111111111111111111111111111
      /spec/containers/0/workingDir: /srv/debian

  an image that cannot be resolved fails the rule, and names its container:
    rules: {pin: *pin}
    images: *images
    object: *pod
    with: {/spec/containers: [{name: a, image: nginx}, {name: b, image: missing}]}
    says: 'spec.containers\[name=b\].image: the registry has no such image'
