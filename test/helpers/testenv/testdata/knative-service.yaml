# A stand-in for Knative's Service, with the traits that matter to a patch: the
# template's metadata is open, dnsConfig has no schema, containers has no
# key, and pod fields that Knative forbids (such as lifecycle) are pruned.
# It needs no download. The tests in test/knative use Knative's own CRD.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: services.serving.knative.dev
spec:
  group: serving.knative.dev
  scope: Namespaced
  names:
    kind: Service
    plural: services
    singular: service
    shortNames: [ksvc, kservice]
  versions:
    - name: v1
      served: true
      storage: true
      subresources:
        status: {}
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
                    metadata:
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                      properties:
                        name: {type: string}
                        labels: {type: object, additionalProperties: {type: string}}
                        annotations: {type: object, additionalProperties: {type: string}}
                    spec:
                      type: object
                      required: [containers]
                      properties:
                        containerConcurrency: {type: integer, format: int64}
                        timeoutSeconds: {type: integer, format: int64}
                        serviceAccountName: {type: string}
                        dnsConfig: {type: object, x-kubernetes-preserve-unknown-fields: true}
                        containers:
                          type: array
                          items:
                            type: object
                            properties:
                              name: {type: string}
                              image: {type: string}
                              command: {type: array, items: {type: string}}
                              args: {type: array, items: {type: string}}
                              env:
                                type: array
                                items:
                                  type: object
                                  required: [name]
                                  properties:
                                    name: {type: string}
                                    value: {type: string}
                              ports:
                                type: array
                                items:
                                  type: object
                                  properties:
                                    name: {type: string}
                                    containerPort: {type: integer, format: int32}
                                    protocol: {type: string, default: TCP}
                traffic:
                  type: array
                  items:
                    type: object
                    properties:
                      latestRevision: {type: boolean}
                      percent: {type: integer, format: int64}
                      revisionName: {type: string}
                      tag: {type: string}
            status:
              type: object
              x-kubernetes-preserve-unknown-fields: true
