objects:
  - &label {patchStrategicMerge: {metadata: {labels: {a: b}}}}
cases:
  an unknown field:
    rule: {mutate: *label, celPreconditions: [{expression: "true"}]}
    refused: "spec.rules[0].celPreconditions: this field is not known"
  a field of the wrong shape:
    rule: {match: {any: {resources: {kinds: [Pod]}}}, mutate: *label}
    refused: "spec.rules[0].match.any: want a list, got a map"
  roles:
    rule: {exclude: {any: [{clusterRoles: [admin]}]}, mutate: *label}
    refused: "exclude.any[0].clusterRoles: a rule knows the user's name and groups"
  a custom kind with no group:
    rule: {match: {resources: {kinds: [Widget]}}, mutate: *label}
    refused: give its CRD with --crd
  another subresource:
    rule: {match: {resources: {kinds: [Deployment/scale]}}, mutate: *label}
    refused: only the subresources binding and status
  only deletes:
    rule: {match: {resources: {kinds: [Pod], operations: [DELETE]}}, mutate: *label}
    refused: changes nothing in any create or update
  a misspelt field:
    rule: {mutate: {patchStrategicMerge: {spec: {dnsconfig: {searches: [a]}}}}}
    refused: did you mean "dnsConfig"?
  a variable that is not defined:
    rule: {mutate: {patchStrategicMerge: {metadata: {labels: {a: "{{ team }}"}}}}}
    refused: the variable "team" is not defined
  text that is not JMESPath:
    rule: {mutate: {patchStrategicMerge: {metadata: {labels: {a: "{{ a ? b : c }}"}}}}}
    refused: "metadata.labels.a: this is not JMESPath"
  a reference:
    rule: {mutate: {patchStrategicMerge: {metadata: {labels: {a: "$(./../b)"}}}}}
    refused: takes $(...) for a reference
  a list of objects:
    rule:
      context: [{name: pods, apiCall: {urlPath: /api/v1/pods, jmesPath: length(items)}}]
      mutate: {patchStrategicMerge: {metadata: {labels: {a: "x{{ pods }}"}}}}
    refused: can look up one object by its name
  the data of a Secret:
    rule:
      context: [{name: token, apiCall: {urlPath: /api/v1/namespaces/a/secrets/b, jmesPath: data.token}}]
      mutate: {patchStrategicMerge: {metadata: {annotations: {a: "{{ token }}"}}}}
    refused: would not load
  a lookup for each element:
    rule:
      mutate:
        foreach:
          - list: request.object.spec.containers
            context: [{name: c, configMap: {name: "{{ element.name }}"}}]
            patchStrategicMerge: {spec: {containers: [{(name): "{{ element.name }}", image: "{{ c.data.image }}"}]}}
    refused: not one for each item
  another object as the target:
    rule: {mutate: {<<: *label, targets: [{apiVersion: v1, kind: Secret, name: a}]}}
    refused: edits only the object that it matches
  an anchor in a list that Kyverno would wipe:
    rule: {mutate: {patchStrategicMerge: {spec: {containers: [{(name): "*", volumeMounts: [{(mountPath): /a, readOnly: true}]}]}}}}
    refused: only in a built-in list that merges by name
  the index of another list:
    rule:
      mutate:
        foreach:
          - list: request.object.spec.[initContainers, containers][]
            patchesJson6902: "- {op: add, path: '/spec/containers/{{elementIndex}}/tty', value: true}"
    refused: is not that of the same item in containers
  one place for every element:
    rule:
      mutate:
        foreach: [{list: request.object.spec.containers, patchStrategicMerge: {metadata: {labels: {a: "{{ element.name }}"}}}}]
    refused: where only one can stay
  the middle of a list:
    rule: {mutate: {patchesJson6902: "- {op: add, path: /spec/tolerations/2, value: {operator: Exists}}"}}
    refused: in line 1 of the patch, a rule can add an item only at the start or at the end
  removing by index never settles:
    rule: {mutate: {patchesJson6902: "- {op: remove, path: /spec/tolerations/0}"}}
    refused: runs rules until the object settles
  a value that grows:
    rule: {mutate: {patchStrategicMerge: {spec: {priority: "{{ add(request.object.spec.priority, `1`) }}"}}}}
    refused: again each time that it runs
  a default that never fires:
    rule: {mutate: {patchStrategicMerge: {spec: {+(dnsPolicy): Default}}}}
    refused: so default never finds it absent
  a list that may have null in it:
    rule:
      preconditions: [{key: "{{ request.object.metadata.labels.[app, team] }}", operator: AnyIn, value: [web]}]
      mutate: *label
    refused: a part of this list or map may be null
  the value at a place that has an anchor:
    rule: {mutate: {patchStrategicMerge: {spec: {containers: [{(name): "*", image: "{{ to_lower('{{ @ }}') }}"}]}}}}
    refused: only in a strategic merge, outside lists, loops and anchors
  the index of an item that has just been added:
    rule:
      mutate:
        patchesJson6902: |-
          - {op: add, path: /spec/containers/-, value: {name: a, image: a}}
          - {op: add, path: /spec/containers/1/tty, value: true}
    refused: its edits depend on each other's fields
  removing a computed key:
    rule: {mutate: {patchStrategicMerge: {metadata: {labels: {"{{ request.namespace }}": null}}}}}
    refused: cannot remove a key that is computed; name each key
  removing a computed key by a pointer:
    rule:
      mutate:
        foreach:
          - list: keys(request.object.metadata.labels)
            patchesJson6902: "- {op: remove, path: '/metadata/labels/{{ element }}'}"
    refused: a key of labels is computed
