# The one CRD that the rules are given: cluster-scoped, with list keys and defaults.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gadgets.example.com}
spec:
  group: example.com
  scope: Cluster
  names: {kind: Gadget, plural: gadgets}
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
                tags: {type: array, items: {type: string}, x-kubernetes-list-type: set}
                weights: {type: object, additionalProperties: {type: number}}
                ports:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [port, protocol]
                  items:
                    type: object
                    required: [port]
                    properties:
                      port: {type: integer}
                      protocol: {type: string, default: TCP, enum: [TCP, UDP]}
                      target: {x-kubernetes-int-or-string: true}
                      note: {type: string, nullable: true}
                code: {type: string, pattern: "^[a-z]+$"}
                range:
                  type: object
                  x-kubernetes-validations: [{rule: self.min <= self.max}]
                  properties:
                    min: {type: integer}
                    max: {type: integer}
