objects:
  - &pod
    {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: app, image: x}]}}

cases:
  an iSCSI name has one of three forms:
    object: *pod
    edit: {spec: {volumes: [{name: data, iscsi: {targetPortal: a, iqn: iqn.a}}]}}
    problem: 'is not an iSCSI name'

  an iSCSI volume with a name and a Secret:
    object: *pod
    edit: {spec: {volumes: [{name: data, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", chapAuthSession: true, secretRef: {name: a}}}]}}

  CHAP needs a Secret:
    object: *pod
    edit: {spec: {volumes: [{name: data, iscsi: {targetPortal: a, iqn: eui.0123456789ABCDEF, chapAuthSession: true}}]}}
    problem: 'secretRef: is required'

  Fibre Channel targets need a LUN:
    object: *pod
    edit: {spec: {volumes: [{name: data, fc: {targetWWNs: [a]}}]}}
    problem: 'lun: is required'

  a Flocker volume has a name or a UUID:
    object: *pod
    edit: {spec: {volumes: [{name: data, flocker: {datasetName: a, datasetUUID: a}}]}}
    problem: 'cannot stand beside'

  a flex option cannot be in a reserved domain:
    object: *pod
    edit: {spec: {volumes: [{name: data, flexVolume: {driver: a, options: {a.k8s.io/a: b}}}]}}
    problem: 'reserved'

  a managed Azure disk has no URL:
    object: *pod
    edit: {spec: {volumes: [{name: data, azureDisk: {diskName: a, diskURI: "https://a", kind: Managed}}]}}
    problem: 'must start with /subscriptions/'

  a Quobyte registry has a port:
    object: *pod
    edit: {spec: {volumes: [{name: data, quobyte: {registry: a, volume: a}}]}}
    problem: 'HOST:PORT'

  a reference to a Secret has a name:
    object: *pod
    edit: {spec: {volumes: [{name: data, csi: {driver: a, nodePublishSecretRef: {}}}]}}
    problem: 'name: is required'

  an ephemeral volume's claim cannot be mounted by name:
    object: *pod
    edit: {spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: web-cache}},
      {name: cache, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}}
    problem: 'is the claim of an ephemeral volume'
