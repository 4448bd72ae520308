# Updates to try on a real API server. Each changes the value at a path, which
# enters a list at its first item. "with" sets other paths before and after, and
# "also" only after. "since" is the first minor version of Kubernetes to try it on.
# No answers are given here: the table and the server give them.

- object:
    apiVersion: v1
    kind: Pod
    spec: &pod
      containers: [{name: app, image: a}]
      initContainers: [{name: setup, image: a}]
  updates:
    - {path: metadata.labels, to: {a: b}}
    - {path: metadata.annotations.note, to: a}
    - {path: &appArmor 'metadata.annotations["container.apparmor.security.beta.kubernetes.io/app"]', to: runtime/default}
    - {path: *appArmor, from: runtime/default}
    - {path: 'metadata.annotations["kubernetes.io/config.mirror"]', to: a, with: {spec.nodeName: a}}
    - {path: spec.dnsConfig, to: {options: [{name: edns0}]}}
    - {path: spec.containers.env, to: [{name: A}]}
    - {path: spec.containers.resources, to: {requests: {cpu: 1}}}
    - {path: spec.containers.image, to: b}
    - {path: spec.initContainers.image, to: b}
    - {path: spec.activeDeadlineSeconds, to: 60}
    - {path: spec.activeDeadlineSeconds, from: 60, to: 30}
    - {path: spec.activeDeadlineSeconds, from: 60, to: 90}
    - {path: spec.activeDeadlineSeconds, from: 60}
    - {path: spec.tolerations, from: [{operator: Exists}], to: [{operator: Exists}, {key: a}]}
    - {path: spec.tolerations, from: [{operator: Exists}, {key: a}], to: [{operator: Exists}]}
    - {path: spec.tolerations.tolerationSeconds, from: 10, to: 20, with: {spec.tolerations: [{key: a, effect: NoExecute}]}}
    - {path: spec.schedulingGates, from: [{name: a}], to: [{name: a}, {name: b}]}
    - {path: spec.schedulingGates, from: [{name: a}, {name: b}], to: [{name: a}]}

- object:
    apiVersion: apps/v1
    kind: Deployment
    spec: &workload
      selector: {matchLabels: {app: web}}
      template: {metadata: &labels {labels: {app: web, tier: front}}, spec: *pod}
  updates: &workloadUpdates
    - &selector {path: spec.selector, to: {matchLabels: {tier: front}}}
    - &template {path: spec.template.spec.hostname, to: web}
    - {path: spec.minReadySeconds, to: 5}
- object: {apiVersion: apps/v1, kind: DaemonSet, spec: *workload}
  updates: *workloadUpdates
- object: {apiVersion: apps/v1, kind: ReplicaSet, spec: *workload}
  updates: *workloadUpdates
- object: {apiVersion: apps/v1, kind: StatefulSet, spec: *workload}
  updates:
    - *selector
    - *template
    - {path: spec.revisionHistoryLimit, to: 3}
    - {path: spec.serviceName, to: web}
    - {path: spec.podManagementPolicy, to: Parallel}
    - path: spec.volumeClaimTemplates
      to: [{metadata: {name: data}, spec: &claim {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
- object:
    apiVersion: v1
    kind: ReplicationController
    spec: {template: {metadata: *labels, spec: *pod}}
  updates:
    - {path: spec.selector, to: {tier: front}}
    - *template

- object:
    apiVersion: batch/v1
    kind: Job
    spec: &job
      completions: 2
      template: {metadata: *labels, spec: {restartPolicy: Never, containers: [{name: app, image: a}]}}
  updates:
    - *template
    - {path: spec.template.metadata.annotations, to: {a: b}}
    - {path: spec.selector, from: {matchLabels: {app: web}}, to: {matchLabels: {tier: front}}, with: {spec.manualSelector: true}}
    - {path: spec.completions, to: 3}
    - {path: spec.completionMode, to: Indexed}
    - {path: spec.podFailurePolicy, to: {rules: [{action: FailJob, onExitCodes: {operator: In, values: [1]}}]}}
    - {path: spec.successPolicy, to: {rules: [{succeededCount: 1}]}, with: {spec.completionMode: Indexed}}
    - {path: spec.backoffLimitPerIndex, to: 1, with: {spec.completionMode: Indexed}}
    - {path: spec.managedBy, to: example.com/queue}
    - {path: spec.parallelism, to: 2}
    - {path: spec.backoffLimit, to: 2}
    - {path: spec.ttlSecondsAfterFinished, to: 60}
- object: {apiVersion: batch/v1, kind: CronJob, spec: {schedule: "@daily", jobTemplate: {spec: *job}}}
  updates:
    - {path: spec.jobTemplate.spec.template.spec.hostname, to: web}

- object: {apiVersion: v1, kind: ConfigMap}
  updates:
    - &data {path: data, to: {a: YQ==}}
    - &immutableData {path: data, to: {a: YQ==}, with: {immutable: true}}
    - {path: binaryData, to: {a: YQ==}}
    - {path: binaryData, to: {a: YQ==}, with: {immutable: true}}
    - &seal {path: immutable, from: false, to: true}
    - &unseal {path: immutable, from: true, to: false}
    - {path: metadata.labels, to: {a: b}, with: {immutable: true}}
- object: {apiVersion: v1, kind: Secret}
  updates:
    - *data
    - *immutableData
    - {path: stringData, to: {a: b}}
    - {path: stringData, to: {a: b}, with: {immutable: true}}
    - *seal
    - *unseal
    - {path: type, to: example.com/other}

- object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
  updates:
    - {path: spec.selector, to: {app: web}}
    - {path: spec.clusterIP, from: 10.0.0.10, to: 10.0.0.11}
    - {path: spec.clusterIPs, to: [10.0.0.11], also: {spec.clusterIP: 10.0.0.11}}
    - path: spec.clusterIP
      to: 10.0.0.11
      with: &external {spec.type: ExternalName, spec.externalName: example.com}
      also: {spec.type: ClusterIP}
    - {path: spec.clusterIPs, to: [10.0.0.11], with: *external, also: {spec.type: ClusterIP, spec.clusterIP: 10.0.0.11}}
    - {path: spec.ipFamilies, to: [IPv6], also: {spec.clusterIP: null, spec.clusterIPs: null}}
    - {path: spec.ipFamilies, to: [IPv6], with: *external, also: {spec.type: ClusterIP}}
    - {path: spec.loadBalancerClass, to: example.com/a, with: {spec.type: LoadBalancer}}
    - {path: spec.loadBalancerClass, to: example.com/a, also: {spec.type: LoadBalancer}}
    - {path: spec.healthCheckNodePort, from: 30010, to: 30011, with: &local {spec.type: LoadBalancer, spec.externalTrafficPolicy: Local}}
    - {path: spec.healthCheckNodePort, to: 30011, also: *local}

- object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: *claim}
  updates:
    - {path: 'metadata.annotations["volume.beta.kubernetes.io/storage-class"]', to: a}
    - {path: spec.accessModes, to: [ReadWriteMany]}
    - {path: spec.resources.requests.storage, to: 2Gi}
    - {path: spec.volumeName, to: a}
    - {path: spec.volumeName, from: a, to: b}
    - {path: spec.storageClassName, to: a}
    - {path: spec.storageClassName, from: a, to: b}
    - {path: spec.storageClassName, to: b, with: {'metadata.annotations["volume.beta.kubernetes.io/storage-class"]': a}}

- object:
    apiVersion: v1
    kind: PersistentVolume
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, hostPath: {path: /a}}
  updates:
    - {path: spec.capacity.storage, to: 2Gi}
    - {path: spec.volumeMode, to: Block}
    - {path: spec.hostPath.path, to: /b}
    - {path: spec.nodeAffinity, to: &zoneA {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}
    - {path: spec.nodeAffinity, from: *zoneA, to: {required: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}}
- object:
    apiVersion: v1
    kind: PersistentVolume
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nodeAffinity: *zoneA}
  updates:
    - {path: spec.awsElasticBlockStore.volumeID, from: a, to: b}
    - {path: spec.azureDisk.diskName, from: a, to: b, with: {spec.azureDisk.diskURI: "https://example.com/a"}}
    - {path: spec.azureFile.shareName, from: a, to: b, with: {spec.azureFile.secretName: a}}
    - {path: spec.cephfs.monitors, from: [a], to: [b]}
    - {path: spec.cinder.volumeID, from: a, to: b}
    - {path: spec.csi.volumeHandle, from: a, to: b, with: {spec.csi.driver: example.com}}
    - {path: spec.fc.wwids, from: [a], to: [b]}
    - {path: spec.flexVolume.driver, from: a, to: b}
    - {path: spec.flocker.datasetName, from: a, to: b}
    - {path: spec.gcePersistentDisk.pdName, from: a, to: b}
    - {path: spec.glusterfs.path, from: a, to: b, with: {spec.glusterfs.endpoints: a}}
    - {path: spec.iscsi.lun, from: 1, to: 2, with: {spec.iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a"}}}
    - {path: spec.local.path, from: /a, to: /b}
    - {path: spec.nfs.path, from: /a, to: /b, with: {spec.nfs.server: a}}
    - {path: spec.photonPersistentDisk.pdID, from: a, to: b}
    - {path: spec.portworxVolume.volumeID, from: a, to: b}
    - {path: spec.quobyte.volume, from: a, to: b, with: {spec.quobyte.registry: "a:1"}}
    - {path: spec.rbd.image, from: a, to: b, with: {spec.rbd.monitors: [a]}}
    - {path: spec.scaleIO.volumeName, from: a, to: b, with: {spec.scaleIO: {gateway: a, system: a, secretRef: {name: a}}}}
    - {path: spec.storageos.volumeName, from: a, to: b}
    - {path: spec.vsphereVolume.volumePath, from: a, to: b}

- object: {apiVersion: storage.k8s.io/v1, kind: StorageClass, provisioner: example.com/a}
  updates:
    - {path: provisioner, to: example.com/b}
    - {path: parameters, to: {a: b}}
    - {path: reclaimPolicy, to: Retain}
    - {path: volumeBindingMode, to: WaitForFirstConsumer}
    - {path: mountOptions, to: [hard]}
    - {path: allowVolumeExpansion, to: true}

- object: {apiVersion: v1, kind: ResourceQuota}
  updates:
    - {path: spec.scopes, to: [BestEffort]}
    - {path: spec.hard, to: {pods: 1000}}
- object: {apiVersion: v1, kind: Node}
  updates:
    - {path: spec.podCIDR, to: 10.1.0.0/24}
    - {path: spec.podCIDR, from: 10.1.0.0/24, to: 10.2.0.0/24}
    - {path: spec.podCIDRs, to: [10.1.0.0/24]}
    - {path: spec.podCIDRs, from: [10.1.0.0/24], to: [10.2.0.0/24], also: {spec.podCIDR: 10.2.0.0/24}}
    - {path: spec.providerID, to: a}
    - {path: spec.providerID, from: a, to: b}
    - {path: spec.externalID, to: a}
    - {path: spec.unschedulable, to: true}
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, roleRef: &view {kind: ClusterRole, name: view}}
  updates: &bindingUpdates
    - {path: roleRef.name, to: edit}
    - {path: subjects, to: [{kind: Group, name: a}]}
- object: {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRoleBinding, roleRef: *view}
  updates: *bindingUpdates
- object: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, value: 1}
  updates:
    - {path: value, to: 2}
    - {path: preemptionPolicy, to: Never}
    - {path: description, to: a}
- object: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, handler: a}
  updates:
    - {path: handler, to: b}
    - {path: overhead, to: {podFixed: {cpu: 1}}}
- object: {apiVersion: networking.k8s.io/v1, kind: IngressClass, spec: {controller: example.com/a}}
  updates:
    - {path: spec.controller, to: example.com/b}
- object: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: IPv4}
  updates:
    - {path: addressType, to: IPv6}
    - {path: ports, to: [{port: 80}]}

- object: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {}}
  updates:
    - {path: spec.attachRequired, to: false}
    - {path: spec.volumeLifecycleModes, to: [Ephemeral]}
    - {path: spec.podInfoOnMount, to: true}
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttributesClass, driverName: example.com, parameters: {a: b}}
  since: 34
  updates:
    - {path: driverName, to: example.org}
    - {path: parameters, to: {a: c}}
- object: {apiVersion: storage.k8s.io/v1, kind: VolumeAttachment, spec: {attacher: a, nodeName: a, source: {persistentVolumeName: a}}}
  updates:
    - {path: spec.nodeName, to: b}
- object: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, storageClassName: a}
  updates:
    - {path: storageClassName, to: b}
    - {path: nodeTopology, to: {matchLabels: {a: b}}}
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaim, spec: &devices {devices: {requests: [{name: a, exactly: {deviceClassName: a}}]}}}
  since: 34
  updates:
    - {path: spec.devices.requests.name, to: b}
- object: {apiVersion: resource.k8s.io/v1, kind: ResourceClaimTemplate, spec: {spec: *devices}}
  since: 34
  updates:
    - {path: spec.spec.devices.requests.name, to: b}
- object: {apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {a: b}}
  updates:
    - {path: data.a, to: c}

- object: {apiVersion: resource.k8s.io/v1, kind: ResourceSlice, spec: {driver: example.com, nodeName: a, pool: {name: a, resourceSliceCount: 1}}}
  since: 34
  updates:
    - {path: spec.driver, to: example.org}
    - {path: spec.nodeName, to: b}
    - {path: spec.pool.name, to: b}
    - {path: spec.pool.generation, to: 2}
- object: {apiVersion: storage.k8s.io/v1, kind: CSINode}
  updates:
    - {path: spec.drivers, from: [&driver {name: a, nodeID: a}], to: [*driver, {name: b, nodeID: a}]}
    - {path: spec.drivers, from: [*driver], to: [{name: a, nodeID: b}]}
    - {path: spec.drivers, from: [*driver], to: [{name: a, nodeID: a, topologyKeys: [zone]}]}
- object: {apiVersion: networking.k8s.io/v1, kind: IPAddress, metadata: {name: 10.9.0.1}, spec: {parentRef: {resource: pods, name: a}}}
  since: 33
  updates:
    - {path: spec.parentRef.name, to: b}
- object: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, spec: {cidrs: [10.8.0.0/24]}}
  since: 33
  updates:
    - {path: spec.cidrs, to: [10.7.0.0/24]}
- object: {apiVersion: coordination.k8s.io/v1beta1, kind: LeaseCandidate, spec: {leaseName: a, binaryVersion: 1.0.0, strategy: example.com/a}}
  since: 33
  updates:
    - {path: spec.leaseName, to: b}
    - {path: spec.binaryVersion, to: 1.1.0}
- object: {apiVersion: storagemigration.k8s.io/v1alpha1, kind: StorageVersionMigration, spec: {resource: {version: v1, resource: secrets}}}
  updates:
    - {path: spec.resource.resource, to: configmaps}
- object:
    apiVersion: events.k8s.io/v1
    kind: Event
    eventTime: &time "2020-01-01T00:00:00.000000Z"
    regarding: {kind: Pod, namespace: default, name: a}
    type: Normal
    action: Start
    reason: Started
    reportingController: example.com/a
    reportingInstance: a
  updates:
    - {path: metadata.labels, to: {a: b}}
    - {path: series, to: {count: 2, lastObservedTime: *time}}
    - {path: action, to: Stop}
    - {path: deprecatedCount, to: 2, invalidAsNew: true}
    - {path: eventTime, to: "2021-01-01T00:00:00.000000Z"}
    - {path: note, to: a}
    - {path: reason, to: Stopped}
    - {path: regarding.name, to: b}
    - {path: related, to: {name: b}}
    - {path: reportingController, to: example.com/b}
    - {path: reportingInstance, to: b}
    - {path: type, to: Warning}
- object:
    apiVersion: certificates.k8s.io/v1alpha1
    kind: ClusterTrustBundle
    spec:
      trustBundle: |
        -----BEGIN CERTIFICATE-----
        MIIBNDCB56ADAgECAhQ/KUoLDbJRUJtaPbccju9faNugnzAFBgMrZXAwDzENMAsG
        A1UEAwwEdGVzdDAgFw0yNjEyMjkwNjAxNTRaGA8yMTI2MTIwNTA2MDE1NFowDzEN
        MAsGA1UEAwwEdGVzdDAqMAUGAytlcAMhAEYsu6METXX6qdH2SvTZmK6boEQf5REj
        yurTS2QFHyTKo1MwUTAdBgNVHQ4EFgQU7m+GlceZXx8JBc3VSOIjllLfhscwHwYD
        VR0jBBgwFoAU7m+GlceZXx8JBc3VSOIjllLfhscwDwYDVR0TAQH/BAUwAwEB/zAF
        BgMrZXADQQAtAbomYwCJBHOLnTpyz9UvLf2PTxwLBS1QNPTDcYBjSPwOrSHLrrcR
        1DcC+2Sgkt1M6+PJFLyv8bgWTUQ6xoYH
        -----END CERTIFICATE-----
  updates:
    # A bundle's name must begin with that of its signer.
    - {path: spec.signerName, to: example.com/a, invalidAsNew: true}
