# Settings that an object can state in two places.
objects:
  - &secret {apiVersion: v1, kind: Secret, metadata: {name: site}, data: {region: dXM=, tier: YQ==}}
  - &ingress
    apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: web, annotations: {a: b, kubernetes.io/ingress.class: inner}}
    spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
  - &pod
    apiVersion: v1
    kind: Pod
    metadata: {name: web, annotations: {a: b}}
    spec:
      containers: [{name: app, image: x}, {name: agent, image: x}]

cases:
  a default under data keeps a manifest's stringData:
    rules:
      region: {match: {kinds: [Secret]}, steps: [{default: {data: {zone: YQ==}}}]}
    object: *secret
    with: {/stringData: {zone: b}}
    trace: ["region unchanged stood back:data.zone (the object has this setting in stringData.zone)"]

  setting stringData to what data has is no change:
    rules:
      region: {match: {kinds: [Secret]}, steps: [{set: {stringData: {region: us}}}]}
    object: *secret

  setting data removes the stringData that would win:
    rules:
      region: {match: {kinds: [Secret]}, steps: [{set: {data: {zone: YQ==}}}]}
    object: *secret
    with: {/stringData: {zone: b, c: d}}
    want: {/data/zone: YQ==, /stringData/zone: null}

  removing a key of stringData removes it from data:
    rules:
      region: {match: {kinds: [Secret]}, steps: [{remove: [stringData.region]}]}
    object: *secret
    want: {/data/region: null}

  setting the older serviceAccount takes effect:
    rules:
      account: {match: {kinds: [Pod]}, steps: [{set: {spec: {serviceAccount: builder}}}]}
    object: *pod
    with: {/spec/serviceAccount: admin, /spec/serviceAccountName: admin}
    want: {/spec/serviceAccount: builder, /spec/serviceAccountName: null}

  setting a class removes the annotation that clashes with it:
    rules:
      class: {match: {kinds: [Ingress]}, steps: [{set: {spec: {ingressClassName: edge}}}]}
    object: *ingress
    want: {/spec/ingressClassName: edge, /metadata/annotations/kubernetes.io~1ingress.class: null}

  removing a class takes the annotation, though the field is absent:
    rules:
      class: {match: {kinds: [Ingress]}, steps: [{remove: [spec.ingressClassName]}]}
    object: *ingress
    want: {/metadata/annotations/kubernetes.io~1ingress.class: null}

  removing an annotation that is absent spares the field:
    rules:
      tidy: {match: {kinds: [Ingress]}, steps: [{remove: ['metadata.annotations["kubernetes.io/ingress.class"]']}]}
    object: *ingress
    with: {/metadata/annotations: {a: b}, /spec/ingressClassName: edge}

  a rule can move a setting from the annotation to the field:
    rules:
      move:
        match: {kinds: [Ingress]}
        steps:
          - default: {spec: {ingressClassName: {$cel: "object.metadata.?annotations[?'kubernetes.io/ingress.class']"}}}
          - remove: ['metadata.annotations["kubernetes.io/ingress.class"]']
    object: *ingress
    want: {/spec/ingressClassName: inner, /metadata/annotations/kubernetes.io~1ingress.class: null}

  removing a container's profile takes that container's annotation alone:
    rules:
      armor: {match: {kinds: [Pod]}, steps: [{target: Containers, when: "self.name == 'app'", remove: [securityContext.appArmorProfile]}]}
    object: *pod
    with:
      /metadata/annotations/container.apparmor.security.beta.kubernetes.io~1app: unconfined
      /metadata/annotations/container.apparmor.security.beta.kubernetes.io~1agent: unconfined
    want: {/metadata/annotations/container.apparmor.security.beta.kubernetes.io~1app: null}

  a default profile is written where it agrees with the annotation, which no kubelet reads:
    rules:
      seccomp: {match: {kinds: [Pod]}, steps: [{default: {spec: {securityContext: {seccompProfile: {type: RuntimeDefault}}}}}]}
    object: *pod
    with: {/metadata/annotations/seccomp.security.alpha.kubernetes.io~1pod: docker/default}
    want: {/spec/securityContext: {seccompProfile: {type: RuntimeDefault}}}

  a default class stands back from a claim's beta annotation:
    rules:
      class: {match: {kinds: [PersistentVolumeClaim]}, steps: [{default: {spec: {storageClassName: fast}}}]}
    object: {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, annotations: {volume.beta.kubernetes.io/storage-class: slow}}, spec: {}}

  a default min-scale does not override Knative's older name for it:
    rules:
      scale: {match: {kinds: [serving.knative.dev/Service]}, steps: [{target: Pod, default: {metadata: {annotations: {autoscaling.knative.dev/min-scale: 1}}}}]}
    object:
      apiVersion: serving.knative.dev/v1
      kind: Service
      metadata: {name: web}
      spec: {template: {metadata: {annotations: {autoscaling.knative.dev/minScale: "5"}}, spec: {containers: [{image: x}]}}}
