apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  names: {kind: Widget, plural: widgets}
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [size, mode]
              x-kubernetes-validations:
                - {rule: "self.mode != 'Fast' || self.size <= 5", message: a fast widget is small}
                - {rule: "!has(oldSelf.zone) || has(self.zone)", message: the zone cannot be removed}
              properties:
                size: {type: integer, minimum: 1, maximum: 10}
                ratio: {type: number, minimum: 0, exclusiveMinimum: true, maximum: 1}
                step: {type: integer, multipleOf: 5}
                share: {x-kubernetes-int-or-string: true, pattern: "^[0-9]+%$"}
                color: {type: string, enum: [red, green]}
                mode: {type: string, enum: [Fast, Safe], default: Safe}
                code: {type: string, pattern: "^[a-z]+$", minLength: 2, maxLength: 5}
                address: {type: string, format: ipv4}
                generation:
                  type: integer
                  x-kubernetes-validations: [{rule: self >= oldSelf, message: it only grows}]
                zone:
                  type: string
                  maxLength: 10
                  x-kubernetes-validations: [{rule: self == oldSelf, message: it is immutable}]
                range:
                  type: object
                  required: [min]
                  x-kubernetes-validations: [{rule: self.min <= self.max, message: min is above max}]
                  properties:
                    min: {type: integer}
                    max: {type: integer, default: 5}
                tags:
                  type: array
                  x-kubernetes-list-type: set
                  maxItems: 2
                  items: {type: string, maxLength: 4}
                steps:
                  type: array
                  minItems: 1
                  items: {type: string}
                parts:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  maxItems: 5
                  x-kubernetes-validations: [{rule: "self.map(part, part.weight).sum() <= 100", message: the parts are too heavy}]
                  items:
                    type: object
                    required: [name, weight]
                    properties:
                      name: {type: string, maxLength: 10}
                      weight: {type: integer, minimum: 0, maximum: 100}
                      unit: {type: string, enum: [g, kg], default: g}
                settings:
                  type: object
                  maxProperties: 2
                  additionalProperties: {type: string, minLength: 1}
                backup:
                  type: object
                  required: [schedule]
                  oneOf: [{required: [bucket]}, {required: [disk]}]
                  properties:
                    schedule: {type: string}
                    keep: {type: integer}
                    bucket: {type: string}
                    disk: {type: string}
                extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
                template: {type: object, x-kubernetes-preserve-unknown-fields: true}
