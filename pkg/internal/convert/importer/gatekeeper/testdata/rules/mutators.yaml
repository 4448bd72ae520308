objects:
  - &pods [{groups: [""], versions: [v1], kinds: [Pod]}]
cases:
  a value that must not exist is a default:
    spec:
      applyTo: *pods
      match: {scope: Namespaced, kinds: [{apiGroups: [""], kinds: [Pod]}], excludedNamespaces: [kube-*], name: web-*, labelSelector: {}}
      location: "spec.initContainers[name: *].workingDir"
      parameters: {assign: {value: /work}, pathTests: [{subPath: "spec.initContainers[name: *].workingDir", condition: MustNotExist}]}
    rules: |
      spec:
        match:
          kinds: [Pod]
          names: [web-*]
          excludeNamespaces: [kube-*]
        steps:
          - target: Containers
            containers:
              types: [Init, Sidecar]
            default:
              workingDir: /work
  one set edits or adds an item that is chosen by its identity:
    spec: {applyTo: *pods, location: "spec.dnsConfig.options[name: ndots].value", parameters: {assign: {value: "2"}}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        steps:
          - set:
              spec:
                dnsConfig:
                  options:
                    - name: ndots
                      value: "2"
  any other item is edited and added in two steps:
    spec: {applyTo: *pods, location: "spec.containers[name: *].ports[name: http].containerPort", parameters: {assign: {value: 8080}}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        steps:
          - target: Containers
            each: ports[name=http]
            set:
              containerPort: 8080
          - target: Containers
            when: "!(self.?ports.orValue([]).exists(item, item.?name == optional.of('http')))"
            default:
              ports:
                - name: http
                  containerPort: 8080
  an item that would not be valid is not added:
    spec: {applyTo: *pods, location: "spec.containers[name: app].imagePullPolicy", parameters: {assign: {value: Always}}}
    rules: |
      # Where containers[name=app] is absent, Gatekeeper adds an item that has no image. This rule adds none.
      spec:
        match:
          kinds: [Pod]
        steps:
          - target: Containers
            containers:
              names: [app]
            set:
              imagePullPolicy: Always
  a map replaces the whole value:
    spec: {applyTo: *pods, location: spec.nodeSelector, parameters: {assign: {value: {pool: spot}}}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        steps:
          - remove: [spec.nodeSelector]
          - set:
              spec:
                nodeSelector:
                  pool: spot
  a struct that a set overwrites in full is not removed first:
    spec: {applyTo: *pods, location: spec.securityContext.seccompProfile, parameters: {assign: {value: {type: RuntimeDefault}}}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        steps:
          - set:
              spec:
                securityContext:
                  seccompProfile:
                    type: RuntimeDefault
  an item is replaced where it stands:
    spec: {applyTo: *pods, location: "spec.volumes[name: tmp]", parameters: {assign: {value: {name: tmp, emptyDir: {}}}}}
    rules: |
      # Setting emptyDir removes a field that it excludes, so that the object stays valid.
      spec:
        match:
          kinds: [Pod]
        steps:
          - each: spec.volumes[name=tmp]
            remove: [emptyDir]
          - set:
              spec:
                volumes:
                  - emptyDir: {}
                    name: tmp
  a container keeps what the API server gives it:
    spec: {applyTo: *pods, location: "spec.containers[name: proxy]", parameters: {assign: {value: {name: proxy, image: "proxy:2"}}}}
    rules: |
      # The container is replaced, but for its token and a LimitRange's values, which the API server adds after Gatekeeper.
      spec:
        match:
          kinds: [Pod]
        steps:
          - target: Containers
            containers:
              names: [proxy]
            remove:
              [args, command, env, envFrom, imagePullPolicy, lifecycle, livenessProbe, ports, readinessProbe, resizePolicy,
              restartPolicy, restartPolicyRules, securityContext, startupProbe, stdin, stdinOnce, terminationMessagePath,
              terminationMessagePolicy, tty, volumeDevices, workingDir]
          - target: Containers
            containers:
              names: [proxy]
            each: volumeMounts
            when: "!self.name.matches('^kube-api-access-[a-z0-9]{1,5}$')"
            remove: [.]
          - target: Containers
            containers:
              names: [proxy]
            when: "!object.metadata.?annotations[?'kubernetes.io/limit-ranger'].orValue('').matches('container proxy(;|$)')"
            remove: [resources]
          - set:
              spec:
                containers:
                  - image: proxy:2
                    name: proxy
  a list that the API server adds to:
    spec: {applyTo: *pods, location: spec.tolerations, parameters: {assign: {value: []}}}
    rules: |
      # This also removes what the API server's own plugins add here. After Gatekeeper, they add it again.
      spec:
        match:
          kinds: [Pod]
        steps:
          - remove: [spec.tolerations]
  an overwrite in a template goes to the Pods:
    spec:
      applyTo: [{groups: [apps], versions: [v1], kinds: [StatefulSet]}]
      location: spec.template.spec.schedulerName
      parameters: {assign: {value: batch}}
    rules: |
      # This edits each new Pod and not its template, where an outage would undo the edit. --templates edits the template.
      spec:
        match:
          kinds: [Pod]
          operations: [CREATE]
          when: object.metadata.?ownerReferences.orValue([]).exists(o, o.apiVersion == 'apps/v1' && o.kind == 'StatefulSet')
        steps:
          - set:
              spec:
                schedulerName: batch
  kinds that lack the field, and pairs that are no kind, are left out:
    spec:
      applyTo: [{groups: ["", apps], versions: [v1], kinds: [Pod, Deployment, StatefulSet]}]
      location: spec.minReadySeconds
      parameters: {assign: {value: 5}}
    rules: |
      # The mutator also names Pod, which has no such field.
      spec:
        match:
          kinds: [Deployment, StatefulSet]
        steps:
          - set:
              spec:
                minReadySeconds: 5
  some versions and operations:
    spec:
      applyTo: [{groups: [autoscaling], versions: [v1, v2, v2beta2], kinds: [HorizontalPodAutoscaler], operations: [UPDATE]}]
      location: spec.behavior.scaleUp.stabilizationWindowSeconds
      parameters: {assign: {value: 5}}
    rules: |
      spec:
        match:
          kinds: [HorizontalPodAutoscaler]
          operations: [UPDATE]
          when: object.apiVersion == 'autoscaling/v2'
        steps:
          - set:
              spec:
                behavior:
                  scaleUp:
                    stabilizationWindowSeconds: 5
  a label for all that is in a namespace:
    kind: AssignMetadata
    spec: {match: {scope: Namespaced}, location: 'metadata.labels."example.com/in"', parameters: {assign: {fromMetadata: {field: namespace}}}}
    rules: |
      # Unlike in Gatekeeper, a wildcard leaves out Events, Leases, Nodes and some other kinds. Name those that you need.
      spec:
        match:
          kinds: ["*"]
          excludeKinds: [Namespace]
          namespaces: ["*"]
        order: 20
        steps:
          - default:
              metadata:
                labels:
                  example.com/in: {$cel: request.namespace}
  a filter on namespaces lets pass what is in none:
    kind: AssignMetadata
    spec: {match: {namespaces: [shop]}, location: metadata.labels.team, parameters: {assign: {value: shop}}}
    rules: |
      # Unlike in Gatekeeper, a wildcard leaves out Events, Leases, Nodes and some other kinds. Name those that you need.
      spec:
        match:
          kinds: ["*"]
          namespaces: [shop]
        order: 20
        steps:
          - default:
              metadata:
                labels:
                  team: shop
      ---
      # In Gatekeeper, an object that is in no namespace passes every filter on namespaces.
      # Unlike in Gatekeeper, a wildcard leaves out Events, Leases, Nodes and some other kinds. Name those that you need.
      spec:
        match:
          kinds: ["*"]
          excludeKinds: [Namespace]
          when: "!has(object.metadata.namespace)"
        order: 20
        steps:
          - default:
              metadata:
                labels:
                  team: shop
  a set of values with an identity:
    kind: ModifySet
    spec: {applyTo: *pods, location: "spec.containers[name: *].securityContext.capabilities.drop", parameters: {values: {fromList: [ALL]}}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        order: 30
        steps:
          - target: Containers
            default:
              securityContext:
                capabilities:
                  drop: [ALL]
  a set of values with none:
    kind: ModifySet
    spec: {applyTo: *pods, location: "spec.containers[name: *].args", parameters: {values: {fromList: [--quiet]}}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        order: 30
        steps:
          - target: Containers
            when: "!('--quiet' in self.?args.orValue([]))"
            set:
              args: {$cel: "self.?args.orValue([]) + ['--quiet']"}
  pruning:
    kind: ModifySet
    spec: {applyTo: *pods, location: spec.imagePullSecrets, parameters: {operation: prune, values: {fromList: [{name: old}]}}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        order: 30
        steps:
          - remove: ["spec.imagePullSecrets[name=old]"]
  a domain:
    kind: AssignImage
    spec: {applyTo: *pods, location: "spec.containers[name: *].image", parameters: {assignDomain: mirror.example}}
    rules: |
      spec:
        match:
          kinds: [Pod]
        order: 10
        steps:
          - target: Containers
            set:
              image:
                $cel: "'mirror.example/' + regex.replace(self.image, '^([^/]*[.:][^/]*|localhost)/', '')"
