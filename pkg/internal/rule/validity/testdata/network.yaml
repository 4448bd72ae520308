objects:
  - &service
    {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}
  - &ingress
    {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: {rules: [{host: a.example}]}}

cases:
  the two topology annotations agree:
    object: *service
    with: {metadata: {annotations: {service.kubernetes.io/topology-aware-hints: Disabled}}}
    edit: {metadata: {annotations: {service.kubernetes.io/topology-mode: Auto}}}
    problem: 'must equal'

  source ranges in an annotation are ranges:
    object: *service
    edit: {metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: "192.0.2.0/24, a"}}}
    problem: 'is not a range'

  a headless Service with both families gains no selector:
    object: *service
    with: {spec: {type: ClusterIP, clusterIP: None, ipFamilyPolicy: RequireDualStack}}
    update: true
    edit: {spec: {selector: {app: web}}}
    problem: 'both IP families'

  a new backend has a port:
    object: *ingress
    edit: {spec: {defaultBackend: {service: {name: web}}}}
    problem: 'port'

  a backend's resource is named as in a URL:
    object: *ingress
    edit: {spec: {defaultBackend: {resource: {kind: Bucket, name: a/b}}}}
    problem: 'is not valid'

  new cluster IPs in an update start with clusterIP:
    object: *service
    with: {spec: {type: ExternalName, externalName: a.example}}
    update: true
    edit: {spec: {type: ClusterIP, clusterIPs: [None]}}
    problem: 'must equal clusterIP'

  an ExternalName's node ports are not cleared when its type changes:
    object: *service
    with: {spec: {type: ExternalName, externalName: a.example, ports: [{port: 80, nodePort: 30010}]}}
    update: true
    edit: {spec: {type: ClusterIP}}
    problem: 'nodePort: cannot be set'

  a load balancer's are:
    object: *service
    with: {spec: {ports: [{port: 80, nodePort: 30010}]}}
    update: true
    edit: {spec: {type: ClusterIP}}
