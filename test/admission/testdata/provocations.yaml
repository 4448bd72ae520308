# Rules that a person could well write, each with an object that the API server
# accepts and that the rule's edit would get refused.
#
# The object is a Pod with these fields in its spec and in its one container,
# unless there is a kind. Then spec is that kind's, beside its selector and template.

# The rule does not load, and the message has this text.
refused:
  - {step: {target: Containers, set: {imagePullPolicy: always}}, says: '"Always"'}
  - {step: {target: Pod, set: {spec: {dnsPolicy: clusterfirst}}}, says: '"ClusterFirst"'}
  - {step: {target: Pod, default: {spec: {tolerations: [{key: a, effect: Noschedule}]}}}, says: '"NoSchedule"'}
  - {step: {default: {metadata: {annotations: {"owner team": a}}}}, says: not a valid key}
  - {step: {target: Pod, default: {spec: {volumes: [{name: Scratch_Dir, emptyDir: {}}]}}}, says: '"scratch-dir"'}
  - {step: {target: Pod, set: {spec: {serviceAccountName: Builder}}}, says: '"builder"'}
  - {step: {target: Containers, default: {ports: [{name: prometheus-metrics, containerPort: 9090}]}}, says: at most 15}
  - {step: {target: Containers, default: {ports: [{containerPort: 70000}]}}, says: at most 65535}
  - {step: {target: Containers, set: {securityContext: {runAsUser: -1}}}, says: at least 0}
  - {step: {target: Containers, default: {resources: {limits: {Memory: 1Gi}}}}, says: '"memory"'}
  - {step: {target: Containers, default: {livenessProbe: {httpGet: {port: "8080"}}}}, says: without quotes}
  - {step: {target: Containers, default: {env: [{name: POD, valueFrom: {fieldRef: {fieldPath: metadata.Name}}}]}}, says: '"metadata.name"'}
  - {step: {target: Pod, default: {spec: {containers: [{name: agent}]}}}, says: needs image}
  - {step: {target: Containers, default: {volumeMounts: [{mountPath: /cache}]}}, says: needs name}
  - {step: {target: Pod, default: {spec: {tolerations: [{key: a, operator: Exists, value: b}]}}}, says: must be empty}
  - {step: {target: Pod, default: {spec: {volumes: [{name: a, secret: {secretName: a, defaultMode: 644}}]}}}, says: at most 511}
  - {step: {target: Pod, default: {spec: {dnsConfig: {nameservers: [dns.example.com]}}}}, says: not an IP address}

# As a default, the fragment stands back in silence. As a set, it fails the rule, and the warning has this text.
either:
  - {target: Containers, write: {volumeMounts: [{name: cache, mountPath: /cache}]}, says: no volume}
  - {target: Containers, write: {resources: {claims: [{name: gpu}]}}, says: no resource claim}
  - {target: Containers, write: {livenessProbe: {initialDelaySeconds: 5, periodSeconds: 5}}, says: needs one of}
  - {target: Containers, write: {resources: {requests: {example.com/gpu: 1}}}, says: must equal its limit}
  - {target: Containers, write: {securityContext: {seccompProfile: {type: Localhost}}}, says: localhostProfile}
  - {target: Pod, write: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/agent: runtime/default}}}, says: no container}
  - {target: Pod, write: {metadata: {finalizers: [cleanup]}}, says: needs a domain}
  - target: Containers
    write: {ports: [{name: http, containerPort: 8080}]}
    container: {ports: [{name: http, containerPort: 80}]}
    says: used twice
  - target: Pod
    write: {spec: {initContainers: [{name: app, image: setup}]}}
    says: another container
  - target: Pod
    write: {spec: {containers: [{name: agent, image: agent, ports: [{containerPort: 80}]}]}}
    pod: {hostNetwork: true}
    container: {ports: [{containerPort: 80}]}
    says: same port of the host
  - target: Containers
    write: {resources: {limits: {memory: 512Mi}}}
    container: {resources: {requests: {memory: 2Gi}}}
    says: more than its limit
  - target: Containers
    write: {securityContext: {allowPrivilegeEscalation: false}}
    container: {securityContext: {privileged: true}}
    says: privileged
  - target: Pod
    write: {spec: {shareProcessNamespace: true}}
    pod: {hostPID: true}
    says: hostPID
  - target: Pod
    write: {spec: {securityContext: {sysctls: [{name: net.ipv4.tcp_syncookies, value: "1"}]}}}
    pod: {hostNetwork: true}
    says: hostNetwork
  - target: Pod
    write: {spec: {securityContext: {fsGroup: 2000}}}
    pod: {os: {name: windows}}
    says: windows
  - target: Pod
    write: {spec: {nodeName: node-1}}
    pod: {schedulingGates: [{name: example.com/quota}]}
    says: scheduling gates
  - target: Pod
    write: {spec: {hostNetwork: true}}
    container: {ports: [{containerPort: 80, hostPort: 8080}]}
    says: must equal containerPort
  - target: Containers
    write: {lifecycle: {preStop: {sleep: {seconds: 45}}}}
    says: terminationGracePeriodSeconds
  - {target: Pod, write: {spec: {overhead: {cpu: 100m}}}, says: RuntimeClass}
  - {kind: Deployment, target: Pod, write: {spec: {activeDeadlineSeconds: 60}}, says: in this kind}
  - {kind: Deployment, write: {spec: {minReadySeconds: 900}}, says: minReadySeconds}
  - {kind: StatefulSet, target: Containers, write: {volumeMounts: [{name: data, mountPath: /data}]}, says: no volume}
  - {kind: Job, write: {spec: {backoffLimitPerIndex: 1}}, says: Indexed}
  - kind: Deployment
    target: Pod
    write: {metadata: {labels: {canary: "true"}}}
    spec: {selector: {matchExpressions: [{key: canary, operator: DoesNotExist}]}}
    says: selector
  - object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
    write: {spec: {ports: [{name: metrics, port: 9090}]}}
    says: several ports
  - object: {apiVersion: v1, kind: Service, spec: {ports: [{port: 80}]}}
    write: {spec: {loadBalancerSourceRanges: [10.0.0.0/8]}}
    says: LoadBalancer
  - object: {apiVersion: v1, kind: ConfigMap, binaryData: {logo: AAAA}}
    write: {data: {logo: none}}
    says: both data and binaryData
  - object: {apiVersion: v1, kind: PersistentVolumeClaim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
    write: {spec: {dataSource: {kind: VolumeSnapshot, name: seed}, dataSourceRef: {kind: VolumeSnapshot, name: seed}}}
    says: apiGroup

# The step fails the rule, and the warning has this text.
failed:
  - object: {apiVersion: v1, kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: 500m}}]}}
    step: {set: {spec: {limits: [{type: Container, default: {cpu: 1}}]}}}
    says: more than max
  - {step: {target: Pod, set: {spec: {dnsPolicy: None}}}, says: nameservers}
  - {step: {target: Pod, set: {spec: {priority: 1000}}}, says: PriorityClass}
  - {kind: Deployment, step: {target: Pod, set: {spec: {restartPolicy: OnFailure}}}, says: must be Always}
  - {kind: DaemonSet, step: {set: {spec: {updateStrategy: {rollingUpdate: {maxSurge: 1}}}}}, says: maxUnavailable}
  - step: {target: Pod, remove: [spec.volumes]}
    pod: {volumes: [{name: data, emptyDir: {}}]}
    container: {volumeMounts: [{name: data, mountPath: /data}]}
    says: no volume
  - step: {target: Containers, remove: [securityContext.privileged]}
    pod: {volumes: [{name: data, emptyDir: {}}]}
    container: {securityContext: {privileged: true}, volumeMounts: [{name: data, mountPath: /data, mountPropagation: Bidirectional}]}
    says: Bidirectional
  - step: {target: Containers, set: {name: {$cel: "self.name.upperAscii()"}}}
    says: lower-case
  - object: {apiVersion: v1, kind: Service, spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}}
    step: {set: {spec: {type: ClusterIP}}}
    says: nodePort
  - object: {apiVersion: v1, kind: Secret, data: {a: AAAA}}
    step: {set: {type: kubernetes.io/tls}}
    says: tls.crt
  - object: {apiVersion: networking.k8s.io/v1, kind: Ingress, spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}}
    step: {remove: [spec.defaultBackend]}
    says: needs one of
