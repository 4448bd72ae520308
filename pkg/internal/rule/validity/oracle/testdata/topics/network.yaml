# Each worker has a cluster IP and node ports of its own, so that none is ever taken.
- kinds: [Service]
  Object:
    - 'spec: {type: «ClusterIP|NodePort|LoadBalancer|ExternalName|!Internal»}'
    - 'spec: {«type: ExternalName», externalName: «db.example.com|db.example.com.|!Bad_Name»}'
    - 'spec: {«clusterIP: «None|@clusterIP|!a»|clusterIPs: [«None|@clusterIP|!a»]|ipFamilies: [«IPv4|!IPv4, IPv4|!IPv5»]|ipFamilyPolicy: «SingleStack|PreferDualStack|!Single»»}'
    - 'spec: {ports: [{port: @port, «name: «http|metrics|!Bad_Name»», «nodePort: «@nodePort|!70000»»}]}'
    - 'spec: {«externalTrafficPolicy: «Local|Local|Cluster|!local», «healthCheckNodePort: @healthPort||»|internalTrafficPolicy: «Local|!local»|externalIPs: [«@ip|!127.0.0.1|!0.0.0.0»]»}'
    - 'spec: {«allocateLoadBalancerNodePorts: @bool|loadBalancerClass: «example.com/a|b|!"bad name"»|loadBalancerIP: @ip|
      loadBalancerSourceRanges: [«192.0.2.0/24|" 192.0.2.0/24"|!192.0.2.1/24|!192.0.2.1»]»}'

- kinds: [Service]
  Object:
    - 'spec: {ports: [{port: @port, «name: «http|metrics|!Bad_Name»», «protocol: @protocol», «targetPort: @portOrName», «appProtocol: «http|!"bad name"»||»}]}'
    - 'spec: {sessionAffinity: «ClientIP|None|!Cookie»}'
    - 'spec: {«sessionAffinity: ClientIP», sessionAffinityConfig: {clientIP: {timeoutSeconds: «60|!0|!90000»}}}'
    - 'spec: {«selector: {@labelKey: @labelValue}|publishNotReadyAddresses: @bool|trafficDistribution: «PreferClose|PreferSameZone|!Near»»}'
    - 'metadata: {annotations: {«service.beta.kubernetes.io/load-balancer-source-ranges: «192.0.2.0/24|"192.0.2.0/24, 198.51.100.0/24"|""|!a»|
      «service.kubernetes.io/topology-mode|service.kubernetes.io/topology-aware-hints»: «Auto|Disabled»»}}'

- kinds: [Ingress]
  Object:
    - '«spec: {ingressClassName: «edge|inner|!Bad_Name»}|metadata: {annotations: {kubernetes.io/ingress.class: «edge|inner»}}»'
    - 'spec: {defaultBackend: @backend}'
    - 'spec: {tls: [{«hosts: [@host]», «secretName: @name»}]}'
    - 'spec: {rules: [{«host: @host», «http: {paths: [«{«path: «/|/a|!a|!/a//b|!/a/..|!/a%2fb»|path: /|», pathType: «Prefix|Exact|ImplementationSpecific|!prefix», backend: @backend}|
      {path: /, pathType: Prefix, backend: @backend}|!»]}»}]}'
