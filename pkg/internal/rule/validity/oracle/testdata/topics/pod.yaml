# Topics with no kinds are for every kind that has a pod.

# The pod's own metadata, and the annotations that the API server reads.
- Pod:
    - 'metadata: {labels: {@labelKey: @labelValue}}'
    - 'metadata: {annotations: {«note|!"bad key"»: a}}'
    - 'metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: «"1"|"-5"|!"+1"|!"01"|!high»}}'
    - 'metadata: {annotations: {scheduler.alpha.kubernetes.io/tolerations: «"[]"|"[{\"operator\":\"Exists\"}]"|!"[{\"operator\":\"Is\"}]"|!a»}}'
    - 'metadata: {«finalizers: [«example.com/a|!plain»]|!annotations: {kubernetes.io/config.mirror: a}»}'
    - 'metadata: {ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: a, uid: "1", controller: true}]}'

# Containers as such.
- Pod:
    - 'spec: {«containers|initContainers»: [{name: @containerName, «image: "extra:1"|image: "extra:1"|», «restartPolicy: Always||»}]}'
    - 'spec: {restartPolicy: «Always|OnFailure|Never|!never»}'
    - 'spec: {activeDeadlineSeconds: @seconds}'
    - 'spec: {«imagePullSecrets: [{name: @name}]|enableServiceLinks: @bool|readinessGates: [{conditionType: «example.com/ready|!"bad type"»}]|
      !ephemeralContainers: [{name: debug, image: a}]»}'
  Containers:
    - 'image: «"app:2"|other|!""|!" app"»'
    - '«imagePullPolicy: «Always|Never|!always»|terminationMessagePolicy: «FallbackToLogsOnError|!file»|terminationMessagePath: «/a|""»»'
    - '«command: [a]|args: [a, b]|workingDir: /a|stdin: @bool|stdinOnce: @bool|tty: @bool|name: @containerName»'
    - 'restartPolicy: «Always|Always|!Never|!OnFailure»'
    - 'restartPolicy: Never, restartPolicyRules: [{action: «Restart|!Stop», exitCodes: {operator: «In|!Is», values: [1]}}]'
    - 'resizePolicy: [{resourceName: «cpu|memory|!storage», restartPolicy: «NotRequired|RestartContainer|!Never»}]'

# Probes and hooks.
- Pod:
    - 'spec: {terminationGracePeriodSeconds: «0|5|60|600|!-1»}'
    - 'spec: {initContainers: [{name: init, image: "init:1", «restartPolicy: Always»}]}'
  Containers:
    - '«livenessProbe|readinessProbe|startupProbe»: {«@handler|@handler|grpc: {port: @port, «service: a»}», «periodSeconds: @seconds»}'
    - '«livenessProbe|readinessProbe|startupProbe»: {«@handler», «successThreshold: @count|failureThreshold: @count|timeoutSeconds: @seconds|
      initialDelaySeconds: @count|terminationGracePeriodSeconds: @seconds»}'
    - 'lifecycle: {«postStart|preStop»: {«@handler|sleep: {seconds: «0|1|20|120|!-1»}|sleep: {seconds: «20|120»}»}}'
    - '«lifecycle: {stopSignal: «SIGTERM|SIGUSR1|!TERM»}|restartPolicy: Always|restartPolicy: Always»'

# Resources.
- Pod:
    - 'spec: {resources: {«limits|requests»: {«cpu: @cpu|memory: @memory|cpu: @cpu, memory: @memory|hugepages-2Mi: «2Mi|4Mi»|!ephemeral-storage: 1Gi»}}}'
    - 'spec: {resources: {limits: {memory: @memory}, requests: {memory: @memory}, «|||!claims: [{name: a}]»}}'
  Containers:
    - 'resources: {«limits|requests»: {«cpu: @cpu|memory: @memory|cpu: @cpu, memory: @memory»}}'
    - 'resources: {limits: {memory: @memory, «cpu: @cpu»}, requests: {memory: @memory, «cpu: @cpu»}}'
    - 'resources: {«limits|limits|requests»: {«example.com/gpu: «"1"|"2"|!500m»|hugepages-2Mi: «2Mi|4Mi|!3Mi», «memory: 1Gi»|ephemeral-storage: @memory|
      kubernetes.io/thing: "1"|!gpu: "1"|!pods: "1"|!requests.example.com/gpu: "1"|!hugepages-big: 2Mi»}}'

# Claims to devices.
- Pod:
    - 'spec: {resourceClaims: [{name: @name, «resourceClaimName: @name|resourceClaimTemplateName: @name|!»}]}'
  Containers:
    - 'resources: {claims: [{name: @name, «request: @name||»}]}'

# Ports and the host's network.
- Pod:
    - 'spec: {hostNetwork: «true|true|false»}'
  Containers:
    - 'ports: [{containerPort: @port, «name: «http|metrics|!Bad_Name|!"80"»», «protocol: @protocol||»}]'
    - 'ports: [{containerPort: @port, hostPort: @port, «hostIP: «@ip|0.0.0.0»||», «protocol: @protocol||»}]'
    - 'ports: [{containerPort: 80, «name: http»}, {containerPort: 8080, «name: «http|metrics»»}]'

# Variables.
- Pod:
    - 'spec: {volumes: [{name: @volumeName, «emptyDir: {}|configMap: {name: a}»}]}'
  Containers:
    - 'env: [{name: «A|B|C|a.b|1st|"a b"|!"a=b"», value: «one|""|"$(A)"|"$(B)"|"$$(C)"»}]'
    - 'env: [{name: «A|B», value: «one|"$(B)"|"$(C)"»}, {name: C, value: «two|"$(A)"»}]'
    - 'env: [{name: «A|B», valueFrom: {«@fieldRef|@resourceFieldRef|«configMapKeyRef|secretKeyRef»: {name: @name, key: «a|!a/b|!""», «optional: true»}|
      fileKeyRef: {volumeName: @volumeName, path: @relativePath, key: a}|!»}}]'
    - 'envFrom: [{«configMapRef|secretRef»: {name: «a|b|a-|!Bad_Name», «optional: true»}, «prefix: «A_|1st|!"a=b"»»}]'

# Mounts and devices.
- Pod:
    - 'spec: {volumes: [{name: @volumeName, «emptyDir: {}|persistentVolumeClaim: {claimName: a}|hostPath: {path: /a}|image: {reference: a}|
      ephemeral: {volumeClaimTemplate: {spec: @wholeClaimSpec}}»}]}'
    - 'spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: «a|web-cache»}}, {name: cache, emptyDir: {}}]}'
    - 'spec: {volumes: [{name: data, emptyDir: {}}], containers: [{name: app, volumeMounts: [{name: data, mountPath: /a}]}]}'
  Containers:
    - 'volumeMounts: [{name: @volumeName, mountPath: «/a|/a/|/b|/var/run/secrets/kubernetes.io/serviceaccount», «readOnly: @bool»}]'
    - 'volumeMounts: [{name: @volumeName, mountPath: «/a|/b», «subPath: @relativePath|subPathExpr: @relativePath|
      mountPropagation: «None|HostToContainer|Bidirectional|!Both»|«readOnly: true», recursiveReadOnly: «Enabled|IfPossible|Disabled|!enabled»»}]'
    - 'volumeDevices: [{name: @volumeName, devicePath: «/a|/dev/a|!/dev/../a»}]'
    - 'securityContext: {privileged: @bool}'

# The volume sources that Kubernetes itself provides.
- Pod:
    - 'spec: {volumes: [{name: @volumeName, «emptyDir: {«medium: «Memory|HugePages|Other»», «sizeLimit: @memory»}|
      hostPath: {path: «/a|!/a/../b|!""», «type: «Directory|Socket|!directory»»}|
      persistentVolumeClaim: {claimName: @name, «readOnly: true»}|ephemeral: {volumeClaimTemplate: {«metadata: {«labels: {@labelKey: a}|!name: a»}», spec: @wholeClaimSpec}}|
      image: {«reference: a|reference: a|!», «pullPolicy: «Always|!always»»}|
      csi: {driver: «csi.example.com|!Bad_Name|!""», «nodePublishSecretRef: {name: @name}», «volumeAttributes: {a: b}», «fsType: ext4», «readOnly: true»}»}]}'
    - 'spec: {volumes: [{name: @volumeName, «configMap: {name: @name, @keyItems, «defaultMode: @mode», «optional: true»}|
      secret: {secretName: @name, @keyItems, «defaultMode: @mode», «optional: true»}|downwardAPI: {@downwardItems, «defaultMode: @mode»}»}]}'
    - 'spec: {volumes: [{name: @volumeName, projected: {«defaultMode: @mode», sources: [«{configMap: {name: a, items: [{key: a, path: a}]}}», {«
      «configMap|secret»: {name: @name, @keyItems}|downwardAPI: {@downwardItems}|
      serviceAccountToken: {path: @relativePath, «audience: a», «expirationSeconds: «600|!60|!5000000000»»}|
      clusterTrustBundle: {path: @relativePath, «name: a|signerName: example.com/a, labelSelector: {}»}|
      podCertificate: {signerName: example.com/a, keyType: ED25519, credentialBundlePath: @relativePath}»}]}}]}'

# The volume sources of storage systems.
- Pod:
    - 'spec: {volumes: [{name: @volumeName, «nfs: {server: «a|!""», path: «/a|!a», «readOnly: true»}|
      gitRepo: {repository: «a|!""», «directory: @relativePath», «revision: a»}|
      gcePersistentDisk: {pdName: @name, «partition: «1|!256»», «readOnly: @bool»}|awsElasticBlockStore: {volumeID: @name, «partition: «1|!256»»}|
      iscsi: {targetPortal: «a|!""», iqn: «"iqn.2001-04.com.example:a"|eui.0123456789ABCDEF|!iqn.a|!a», lun: «0|1|!256», «chapAuthSession: true»,
        «initiatorName: «"iqn.2001-04.com.example:b"|!a»», @secretRef}|
      glusterfs: {endpoints: @name, path: @name}|rbd: {monitors: [«a|!»], image: @name, @secretRef}|cephfs: {monitors: [«a|!»], @secretRef}|
      cinder: {volumeID: @name, @secretRef}|flocker: {«datasetName: «a|!a/b»|datasetUUID: a|!datasetName: a, datasetUUID: a»}»}]}'
    - 'spec: {volumes: [{name: @volumeName, «fc: {«targetWWNs: [a], lun: «1|!256»|wwids: [a]|!targetWWNs: [a]|!targetWWNs: [a], lun: 1, wwids: [a]»}|
      flexVolume: {driver: @name, «options: {«a|!kubernetes.io/a|!a.k8s.io/a»: b}», @secretRef}|azureFile: {secretName: @name, shareName: @name}|
      azureDisk: {diskName: @name, «diskURI: "https://a"|diskURI: /subscriptions/a, kind: Managed|!diskURI: a», «cachingMode: «None|!none»»}|
      vsphereVolume: {volumePath: @name}|quobyte: {registry: «"a:1"|"a:1,b:2"|!a», volume: @name, «tenant: a»}|photonPersistentDisk: {pdID: @name}|
      portworxVolume: {volumeID: @name}|scaleIO: {gateway: @name, system: @name, volumeName: @name, secretRef: {name: a}}|
      storageos: {volumeName: @name, «volumeNamespace: @name», @secretRef}»}]}'

# Users and privileges.
- Pod:
    - 'spec: {securityContext: {«runAsUser: @user|runAsNonRoot: «true|true|false»|runAsUser: @user, runAsNonRoot: true»}}'
    - 'spec: {securityContext: {«runAsGroup: @user|fsGroup: @user|supplementalGroups: [@user]|supplementalGroupsPolicy: «Strict|!strict»|
      fsGroupChangePolicy: «OnRootMismatch|!Never»|seLinuxOptions: {level: s0}|seLinuxChangePolicy: «Recursive|MountOption|!Never»»}}'
  Containers:
    - 'securityContext: {«runAsUser: @user|runAsNonRoot: «true|true|false»|runAsGroup: @user»}'
    - 'securityContext: {«privileged: @bool|allowPrivilegeEscalation: @bool|allowPrivilegeEscalation: false, readOnlyRootFilesystem: true|
      capabilities: {«add|add|drop»: [«CAP_SYS_ADMIN|SYS_ADMIN|ALL»]}|seLinuxOptions: {type: a}»}'

# The host's namespaces.
- Pod:
    - 'spec: {«hostNetwork|hostPID|hostIPC|shareProcessNamespace»: «true|true|false»}'
    - 'spec: {hostUsers: «false|false|true»}'
    - 'spec: {securityContext: {sysctls: [{name: «net.core.somaxconn|net/ipv4/tcp_syncookies|kernel.shm_rmid_forced|kernel.sem|fs.mqueue.msg_max|vm.swappiness|!Bad..name», value: "1"}]}}'
    - 'spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: a}}], containers: [{name: app, volumeDevices: [{name: data, devicePath: /dev/a}]}]}'
  Containers:
    - 'securityContext: {procMount: «Unmasked|Default|!unmasked»}'

# Seccomp and AppArmor, as fields and as annotations.
- Pod:
    - 'spec: {securityContext: {«seccompProfile|appArmorProfile»: @profile}}'
    - 'metadata: {annotations: {«seccomp.security.alpha.kubernetes.io/pod|container.seccomp.security.alpha.kubernetes.io/«app|init»»:
      «runtime/default|docker/default|unconfined|localhost/a|!localhost/../a|!other»}}'
    - 'metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/«app|app|side|init»: «runtime/default|unconfined|localhost/a|""|!other»}}'
  Containers:
    - 'securityContext: {«seccompProfile|appArmorProfile»: @profile}'

# Operating systems.
- Pod:
    - 'spec: {os: {name: «windows|windows|linux|!plan9»}}'
    - 'spec: {«hostNetwork: true, », securityContext: {@windowsOptions}}'
    - 'spec: {«hostNetwork: true|hostPID: true|hostIPC: true|hostUsers: @bool|shareProcessNamespace: @bool|resources: {limits: {cpu: "1"}}|nodeSelector: {kubernetes.io/os: linux}»}'
    - 'spec: {securityContext: {«runAsUser: 1|runAsGroup: 1|runAsNonRoot: true|fsGroup: 1|fsGroupChangePolicy: Always|supplementalGroups: [1]|supplementalGroupsPolicy: Merge|
      seLinuxOptions: {level: s0}|seLinuxChangePolicy: Recursive|seccompProfile: @profile|appArmorProfile: @profile|sysctls: [{name: vm.swappiness, value: "1"}]»}}'
  Containers:
    - 'securityContext: {@windowsOptions}'
    - 'securityContext: {«runAsUser: 1|runAsGroup: 1|privileged: @bool|allowPrivilegeEscalation: @bool|readOnlyRootFilesystem: @bool|procMount: Default|
      capabilities: {drop: [ALL]}|seLinuxOptions: {level: s0}|seccompProfile: @profile|appArmorProfile: @profile»}'

# Names and DNS.
- Pod:
    - 'spec: {dnsPolicy: «None|None|Default|ClusterFirstWithHostNet|!none», «dnsConfig: {nameservers: [@ip]}»}'
    - 'spec: {dnsConfig: {«nameservers: [@ip]|nameservers: [192.0.2.3, 192.0.2.4, «192.0.2.5»]|searches: [«example.com|example.com.|_a.example.com|.|!Bad_Name»]|
      options: [{name: «ndots|rotate», «value: "2"»}]»}}'
    - 'spec: {hostAliases: [{ip: @ip, hostnames: [«a|a.example.com|!Bad_Name»]}]}'
    - 'spec: {«hostname: «a|!a.b»|subdomain: «a|!a.b»|setHostnameAsFQDN: @bool|hostnameOverride: «a.b|!Bad_Name»|hostNetwork: true»}'

# Nodes and taints.
- Pod:
    - 'spec: {«nodeSelector: {@labelKey: @labelValue}|nodeName: @name|schedulerName: @name|schedulingGates: [{name: «a|example.com/b|!"bad name"»}]»}'
    - 'spec: {«nodeName: a|schedulingGates: [{name: a}]»}'
    - 'spec: {tolerations: [{«key: «a|node.kubernetes.io/not-ready|!"bad key"»|key: a|», «operator: «Exists|Exists|Equal|!Is|!Gt»», «value: @labelValue||»,
      «effect: «NoExecute|NoExecute|NoSchedule|!Never»», «tolerationSeconds: @seconds||»}]}'
    - 'spec: {tolerations: [{key: «a|node.kubernetes.io/not-ready», operator: Exists, effect: NoExecute, «tolerationSeconds: @seconds»}]}'
    - 'spec: {affinity: {nodeAffinity: {«requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [«@nodeTerm|@nodeTerm|!»]}|
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: «1|100|!0|!101», preference: @nodeTerm}]»}}}'

# Other pods.
- Pod:
    - 'metadata: {labels: {«app|tier»: «web|a»}}'
    - 'spec: {affinity: {«podAffinity|podAntiAffinity»: {«requiredDuringSchedulingIgnoredDuringExecution: [@podTerm]|
      preferredDuringSchedulingIgnoredDuringExecution: [{weight: «1|100|!0|!101», podAffinityTerm: @podTerm}]»}}}'
    - 'spec: {topologySpreadConstraints: [{topologyKey: «zone|zone|host|!"bad key"», whenUnsatisfiable: «DoNotSchedule|ScheduleAnyway|!Never», maxSkew: «1|2|!0»,
      «labelSelector: @selector», «minDomains: «2|!0»|matchLabelKeys: [@labelKey]|«nodeAffinityPolicy|nodeTaintsPolicy»: «Honor|!honor»|»}]}'

# What the built-in admission plugins fill in. cluster.yaml has these classes and accounts.
- Pod:
    - 'spec: {priorityClassName: «low|high|patient|!Bad_Name»}'
    - 'spec: {runtimeClassName: «plain|sandbox|!Bad_Name»}'
    - 'spec: {«serviceAccountName|serviceAccountName|serviceAccount»: «default|builder|tokenless|!Bad_Name»}'
    - 'spec: {automountServiceAccountToken: @bool}'
    - 'spec: {«priority: «0|7|1000»|preemptionPolicy: «Never|PreemptLowerPriority|!never»|overhead: {cpu: «100m|250m»}»}'
    - 'spec: {volumes: [{name: token, projected: {sources: [{serviceAccountToken: {path: token}}]}}]}'
