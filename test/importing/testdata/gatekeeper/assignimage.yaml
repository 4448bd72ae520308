objects:
  - &images {applyTo: &pods [{groups: [""], versions: [v1], kinds: [Pod]}], location: "spec.containers[name: *].image"}
  - &digest "@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, namespace: shop}
    spec:
      containers:
        - {name: bare, image: nginx}
        - {name: dotted, image: "nginx.io:1"}
        - {name: hub, image: "shop/web:1"}
        - {name: full, image: docker.io/library/nginx}
        - {name: port, image: "registry:5000/a/b"}
        - {name: local, image: "localhost/a:1"}
        - {name: not-local, image: localhosts/a}
        - {name: pinned, image: "registry.example:5000/a:1@sha256:fedcba9876543210fedcba9876543210fedcba9876543210fedcba9876543210"}
cases:
  domain: {kind: AssignImage, objects: [*pod], spec: {<<: *images, parameters: {assignDomain: "mirror.example:443"}}}
  path: {kind: AssignImage, objects: [*pod], spec: {<<: *images, parameters: {assignPath: 3rd/web}}}
  tag: {kind: AssignImage, objects: [*pod], spec: {<<: *images, parameters: {assignTag: ":2"}}}
  domain and path: {kind: AssignImage, objects: [*pod], spec: {<<: *images, parameters: {assignDomain: localhost, assignPath: a.b/c}}}
  domain and tag: {kind: AssignImage, objects: [*pod], spec: {<<: *images, parameters: {assignDomain: mirror.example, assignTag: *digest}}}
  path and tag: {kind: AssignImage, objects: [*pod], spec: {<<: *images, parameters: {assignPath: web, assignTag: *digest}}}
  a container that is absent is added if it gets a name for its image:
    kind: AssignImage
    spec: {applyTo: *pods, location: "spec.containers[name: proxy].image", parameters: {assignPath: mesh/proxy}}
  and otherwise it is not:
    kind: AssignImage
    spec: {applyTo: *pods, location: "spec.containers[name: proxy].image", parameters: {assignTag: ":2"}}
    note: Gatekeeper adds an item whose image has no name
    objects: [*pod]
    results: [*pod]
