# Custom kinds: templates in other places, CRDs that freeze fields, and webhooks that fill templates in.
objects:
  - &runner
    apiVersion: example.com/v1
    kind: Runner
    metadata: {name: web}
    spec:
      template:
        spec:
          containers: [{name: app, image: nginx}]
  - &hostname {match: {kinds: [example.com/Runner]}, steps: [{target: Pod, default: {spec: {hostname: a}}}]}
  - &crdSpec {group: example.com, scope: Namespaced, names: {kind: Runner, plural: runners}}
  - &anything {type: object, x-kubernetes-preserve-unknown-fields: true}

cases:
  a template is found though the rule that named its place is gone:
    manifest: {apiVersion: example.com/v1, kind: Runner, metadata: {name: web}, spec: {pod: {spec: {containers: [{name: app, image: nginx}]}}}}
    writes:
      - rules:
          host: {match: {kinds: [example.com/Runner]}, podTemplatePath: spec.pod, steps: [{target: Pod, default: {spec: {hostname: a}}}]}
        create: {}
        want: {/spec/pod/spec/hostname: a}
      - {rules: {}, replace: {}, unchanged: true}
      - {patch: &image {/spec/pod/spec/containers/0/image: httpd}, want: *image, lacks: [version]}

  a template that lacks only what a later webhook fills in is unchanged:
    manifest: *runner
    writes:
      - {rules: {}, create: &filled {/spec/template/spec/containers/0/workingDir: /filled}, want: *filled}
      - {rules: {host: *hostname}, replace: {}, want: {}, lacks: [version]}

  it has changed if a manager had sent that value:
    manifest: *runner
    writes:
      - rules: {}
        create: &sent
          <<: *filled
          /metadata/managedFields: [{operation: Update, fieldsV1: {"f:spec": {"f:template": {"f:spec": {"f:containers": {}}}}}}]
        want: *sent
      - {rules: {host: *hostname}, replace: {}, want: {/spec/template/spec/hostname: a}}

  what a CRD makes immutable stays:
    crd:
      metadata: {name: runners.example.com}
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
                      template: *anything
                      size: {type: integer}
                      class: {type: string, x-kubernetes-validations: [{rule: self == oldSelf}]}
    manifest: *runner
    writes:
      - rules: {class: {match: {kinds: [example.com/Runner]}, steps: [{set: {spec: {class: fast, size: 1}}}]}}
        create: &slow {/spec/class: slow}
        want: {/spec/class: fast, /spec/size: 1}
      - {rules: {}, patch: {}, want: {/spec/class: fast}}
      - {replace: *slow, unchanged: true}

  a template gets no record if its CRD would drop it:
    crd:
      metadata: {name: runners.example.com}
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
                      template: {type: object, properties: {metadata: {type: object}, spec: *anything}}
    manifest: *runner
    writes:
      - {rules: {host: *hostname}, create: {}, want: {/spec/template/spec/hostname: a}, lacks: [version]}
      - {replace: {}, unchanged: true}

  a template gets no record if its CRD would refuse it:
    crd:
      metadata: {name: runners.example.com}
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
                      template:
                        type: object
                        properties:
                          spec: *anything
                          metadata:
                            type: object
                            properties:
                              annotations: {type: object, additionalProperties: {type: string, maxLength: 20}}
    manifest: *runner
    writes:
      - {rules: {host: *hostname}, create: {}, want: {/spec/template/spec/hostname: a}, lacks: [version]}
