objects:
  - &autoscaler
    {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}}

cases:
  a target has a name:
    object: *autoscaler
    edit: {spec: {scaleTargetRef: {name: null}}}
    problem: 'name: is required'

  a target has a group:
    object: *autoscaler
    edit: {spec: {scaleTargetRef: {apiVersion: v1}}}
    problem: 'must have a group'

  an older cluster does not ask for the group:
    object: *autoscaler
    minor: 30
    edit: {spec: {scaleTargetRef: {apiVersion: v1}}}

  a metric has the source that its type names:
    object: *autoscaler
    edit: {spec: {metrics: [{type: Pods}]}}
    problem: 'pods: is required'

  a metric of pods has an average:
    object: *autoscaler
    edit: {spec: {metrics: [{type: Pods, pods: {metric: {name: load}, target: {type: Value, value: "1"}}}]}}
    problem: 'needs one of averageValue'

  a resource has one kind of target:
    object: *autoscaler
    edit: {spec: {metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 80, averageValue: "1"}}}]}}
    problem: 'cannot stand beside'

  a target is above 0:
    object: *autoscaler
    edit: {spec: {metrics: [{type: External, external: {metric: {name: load}, target: {type: Value, value: "0"}}}]}}
    problem: 'more than 0'

  a metric's selector is never read:
    object: *autoscaler
    edit: {spec: {metrics: [{type: External, external: {metric: {name: load, selector: {matchLabels: {a: b c}}}, target: {type: Value, value: "1"}}}]}}

  the policies cannot be emptied:
    object: *autoscaler
    edit: {spec: {behavior: {scaleUp: {policies: []}}}}
    problem: 'cannot be empty'
