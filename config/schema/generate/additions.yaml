# What an editor can check and the CRD does not say, as a JSON Merge Patch.
$schema: http://json-schema.org/draft-07/schema#
title: kubegraft Mutation
required: [apiVersion, kind, metadata, spec]
definitions:
  fragment:
    type: [object, array, string, number, boolean]
    items: {$ref: "#/definitions/fragment"}
    additionalProperties: {$ref: "#/definitions/fragment"}
    properties:
      $cel:
        description: A CEL expression whose result stands in place of this map.
        type: string
    dependencies:
      $cel: {maxProperties: 1}
properties:
  apiVersion: {const: kubegraft.io/v1alpha1, description: null}
  kind: {const: Mutation, description: null}
  metadata:
    required: [name]
    properties:
      name:
        description: name is unique among rules, and breaks ties in order.
        type: string
        maxLength: 253
        pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
  spec:
    properties:
      match:
        properties:
          kinds: {minItems: 1}
      steps:
        minItems: 1
        items:
          oneOf: [{required: [default]}, {required: [set]}, {required: [remove]}]
          properties:
            default: {allOf: [{$ref: "#/definitions/fragment"}]}
            set: {allOf: [{$ref: "#/definitions/fragment"}]}
            remove: {minItems: 1}
