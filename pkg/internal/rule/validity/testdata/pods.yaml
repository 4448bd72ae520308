objects:
  - &pod
    {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: x}]}}
  - &deployment
    {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}}}
  - &widget
    {apiVersion: example.com/v1, kind: Widget, metadata: {name: web}, spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: x}]}}}}

cases:
  tolerations in an annotation are JSON:
    object: *pod
    edit: {metadata: {annotations: {scheduler.alpha.kubernetes.io/tolerations: a}}}
    problem: 'JSON list'

  tolerations in an annotation are checked like others:
    object: *pod
    edit: {metadata: {annotations: {scheduler.alpha.kubernetes.io/tolerations: '[{"operator": "Is", "key": "a"}]'}}}
    problem: 'JSON list'

  valid tolerations in an annotation:
    object: *pod
    edit: {metadata: {annotations: {scheduler.alpha.kubernetes.io/tolerations: '[{"operator": "Exists"}]'}}}

  a rule cannot make a mirror pod:
    object: *pod
    edit: {metadata: {annotations: {kubernetes.io/config.mirror: a}}}
    problem: 'static pods'

  a deletion cost has no plus sign:
    object: *pod
    edit: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: "+1"}}}
    problem: '32-bit integer'

  the source of variables is named as a prefix may be:
    object: *pod
    edit: {spec: {containers: [{name: app, image: x, envFrom: [{secretRef: {name: a-}}]}]}}

  a Windows user has no slash:
    object: *pod
    edit: {spec: {securityContext: {windowsOptions: {runAsUserName: a/b}}}}
    problem: 'is not a Windows user'

  a Windows user may have a domain:
    object: *pod
    edit: {spec: {securityContext: {windowsOptions: {runAsUserName: 'NT AUTHORITY\NETWORK SERVICE'}}}}

  a template's AppArmor profile agrees with its containers' annotations:
    object: *deployment
    with: {spec: {template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}}}}
    edit: {spec: {template: {spec: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}}}}
    problem: 'disagrees'

  in a Pod the annotation becomes the container's own profile:
    object: *pod
    with: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}}
    edit: {spec: {securityContext: {appArmorProfile: {type: RuntimeDefault}}}}

  a custom kind keeps the containers of its template:
    object: *widget
    edit: {spec: {template: {spec: {containers: null}}}}
    problem: 'containers: is required'

  a matched label of the pod is not in the selector too:
    object: *pod
    with: {metadata: {labels: {tier: a}}}
    edit: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
      {topologyKey: zone, labelSelector: {matchLabels: {tier: a}}, matchLabelKeys: [tier]}]}}}}
    problem: 'in labelSelector too'

  nor can the pod gain that label:
    object: *pod
    with: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
      {topologyKey: zone, labelSelector: {matchLabels: {tier: a}}, matchLabelKeys: [tier]}]}}}}
    edit: {metadata: {labels: {tier: a}}}
    problem: 'in labelSelector too'

  a matched key that the pod lacks may be:
    object: *pod
    edit: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
      {topologyKey: zone, labelSelector: {matchLabels: {tier: a}}, matchLabelKeys: [tier]}]}}}}

  and so may a mismatched one:
    object: *pod
    with: {metadata: {labels: {tier: a}}}
    edit: {spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [
      {topologyKey: zone, labelSelector: {matchLabels: {tier: a}}, mismatchLabelKeys: [tier]}]}}}}

  a template's requests are checked though its limits were too low already:
    object: *deployment
    with: {spec: {template: {spec: {resources: {limits: {memory: 64Mi}}, containers: [{name: app, image: x, resources: {requests: {memory: 2Gi}}}]}}}}
    edit: {spec: {template: {spec: {resources: {limits: {memory: 2Gi}, requests: {memory: 1Gi}}}}}}
    problem: 'requests of the whole pod'

  an init container may ask to restart when it is resized:
    object: *pod
    edit: {spec: {initContainers: [{name: init, image: x, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]}}

  host ports that were only implied do not hide a clash of written ones:
    object: *deployment
    with: {spec: {template: {spec: {hostNetwork: true, containers: [{name: a, image: x, ports: [{containerPort: 80}]}, {name: b, image: x, ports: [{containerPort: 80}]}]}}}}
    edit: {spec: {template: {spec: {containers: [{name: a, image: x, ports: [{containerPort: 80, hostPort: 80}]}, {name: b, image: x, ports: [{containerPort: 80, hostPort: 80}]}]}}}}
    problem: 'same port of the host'

  a Pod's huge pages can lean on its containers' requests:
    object: *pod
    with: {spec: {containers: [{name: app, image: x, resources: {requests: {cpu: "1"}}}]}}
    edit: {spec: {resources: {limits: {hugepages-2Mi: 2Mi}}}}

  a template's cannot:
    object: *deployment
    with: {spec: {template: {spec: {containers: [{name: app, image: x, resources: {requests: {cpu: "1"}}}]}}}}
    edit: {spec: {template: {spec: {resources: {limits: {hugepages-2Mi: 2Mi}}}}}}
    problem: 'cpu or memory'

  a container uses a whole claim or its requests:
    object: *pod
    with: {spec: {resourceClaims: [{name: a, resourceClaimName: a}]}}
    edit: {spec: {containers: [{name: app, image: x, resources: {claims: [{name: a}, {name: a, request: b}]}}]}}
    problem: 'is used twice'

  it may use two requests of one claim:
    object: *pod
    with: {spec: {resourceClaims: [{name: a, resourceClaimName: a}]}}
    edit: {spec: {containers: [{name: app, image: x, resources: {claims: [{name: a, request: a}, {name: a, request: b}]}}]}}

  an overhead names resources:
    object: *deployment
    with: {spec: {template: {spec: {runtimeClassName: a}}}}
    edit: {spec: {template: {spec: {overhead: {a: "1"}}}}}
    problem: 'is not supported'

  an overhead counts whole devices:
    object: *deployment
    with: {spec: {template: {spec: {runtimeClassName: a}}}}
    edit: {spec: {template: {spec: {overhead: {example.com/a: 1m}}}}}
    problem: 'whole number'

  a reference that was escaped is a new one:
    object: *pod
    with: {spec: {containers: [{name: app, image: x, env: [{name: A, value: $$(B)}, {name: B}]}]}}
    edit: {spec: {containers: [{name: app, image: x, env: [{name: A, value: $(B)}, {name: B}]}]}}
    problem: 'comes later'
