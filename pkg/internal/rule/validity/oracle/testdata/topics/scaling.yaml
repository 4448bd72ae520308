- kinds: [HorizontalPodAutoscaler]
  Object:
    - 'spec: {«minReplicas|maxReplicas»: «1|3|10|!0»}'
    - 'spec: {scaleTargetRef: {«kind: «StatefulSet|ReplicationController|!a/b|!""»|name: «a|!..»|apiVersion: «v1|example.com/v1|!a/b/c»»}}'
    - 'spec: {metrics: [{«type: Resource, resource: {name: «cpu|!""», @metricTarget}|
      type: ContainerResource, containerResource: {name: «cpu|!gpu», container: @containerName, @metricTarget}|
      type: Pods, pods: {@metric, @metricTarget}|type: External, external: {@metric, @metricTarget}|
      type: Object, object: {describedObject: {«apiVersion: v1», kind: Service, name: «a|!""»}, @metric, @metricTarget}|
      !type: Pods|!type: Resource, pods: {@metric, @metricTarget}»}]}'
    - 'spec: {behavior: {«scaleUp|scaleDown»: {«stabilizationWindowSeconds: «0|60|!3601»|selectPolicy: «Min|Disabled|!min»|tolerance: «50m|!"-1"»|
      policies: [«{type: «Pods|Percent|!pods», value: «1|!0», periodSeconds: «60|!0|!1801»}|{type: Pods, value: 2, periodSeconds: 15}|!»]»}}}'

- kinds: [PodDisruptionBudget]
  Object:
    - 'spec: {«minAvailable|maxUnavailable»: @countOrPercent}'
    - 'spec: {«selector: @selector|unhealthyPodEvictionPolicy: «AlwaysAllow|!Always»»}'
