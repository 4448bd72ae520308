# What the model test draws from. A history keeps to a few topics, so that its rules
# often meet each other and the user's own fields.
#
#   kinds      the kinds that the topic fits; by default all
#   manifests  what the user may have, one at a time: fields of the container app, of the pod, or of the object
#   rules      the steps of one rule each

images:
  manifests:
    - app: {image: "nginx:2"}
    - app: {image: "registry.example/shop/web:3", imagePullPolicy: Never}
    - app: {image: m1.example/docker.io/library/nginx:1}
    - app: {imagePullPolicy: Always}
    - pod: {spec: {initContainers: [{name: setup, image: "busybox:1"}], containers: [{name: worker, image: "redis:7"}]}}
    - pod: {spec: {imagePullSecrets: [{name: own}]}}
    - pod: {spec: {imagePullSecrets: [{name: mirror}, {name: own}]}}
  rules:
    - [{target: Containers, containers: {types: [App, Init, Sidecar]}, set: {image: {$cel: "images.mirror(self.image, 'm1.example')"}}}]
    - [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'm2.example')"}}}]
    - [{target: Containers, when: "images.registry(self.image) == 'docker.io'", set: {image: {$cel: "images.withRegistry(self.image, 'hub.example')"}}}]
    - [{target: Containers, set: {imagePullPolicy: Always}}]
    - [{target: Containers, set: {env: [{name: IMAGE, value: {$cel: "self.image"}}]}}]
    - [{target: Pod, when: "pod.spec.containers.exists(c, c.image.startsWith('m1.'))", default: {spec: {imagePullSecrets: [{name: mirror}]}}}]

env:
  manifests:
    - app: {env: [{name: A, value: a}]}
    - app: {env: [{name: A, value: a}, {name: DEBUG, value: "1"}, {name: B, value: b}]}
    - app: {env: [{name: B, value: b}, {name: DEBUG, value: "2"}, {name: A, value: a}]}
    - app: {env: [{name: TZ, value: Asia/Tokyo}, {name: A, value: a}]}
    - app: {env: [{name: TZ, value: UTC}]}
    - app: {env: [{name: TZ, valueFrom: {configMapKeyRef: {name: own, key: zone}}}]}
    - app: {env: [{name: PROXY, valueFrom: {secretKeyRef: {name: own, key: proxy}}}, {name: A, value: "$(PROXY)"}]}
    - app: {env: [{name: PROXY}]}
    - app: {envFrom: [{secretRef: {name: own}}]}
  rules:
    - [{target: Containers, default: {env: [{name: TZ, value: UTC}]}}]
    - [{target: Containers, default: {env: [{name: TZ, value: CET}, {name: PROXY, value: "http://proxy"}]}}]
    - [{target: Containers, position: First, default: {env: [{name: PROXY, value: "http://other"}]}}]
    - [{target: Containers, set: {env: [{name: TZ, value: GMT}]}}]
    - [{target: Containers, set: {env: [{name: TZ, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}}]
    - [{target: Containers, remove: ["env[name=DEBUG]"]}]
    - [{target: Containers, remove: ["env[name=TZ]", "env[name=A]"]}]
    - [{target: Containers, each: env, when: "self.?value.orValue('') in ['a', 'UTC']", set: {value: edited}}]
    - [{target: Containers, position: First, default: {envFrom: [{configMapRef: {name: common}}]}}]

probes:
  manifests:
    - app: {readinessProbe: {exec: {command: [/ready]}}}
    - app: {readinessProbe: {httpGet: {path: /own, port: 8080}, periodSeconds: 20}}
    - app: {readinessProbe: {tcpSocket: {port: 80}}}
    - app: {lifecycle: {postStart: {httpGet: {path: /warm, port: 80}}}}
    - app: {lifecycle: {preStop: {exec: {command: [/drain]}}}}
  rules:
    - [{target: Containers, default: {readinessProbe: {tcpSocket: {port: 80}}}}]
    - [{target: Containers, default: {readinessProbe: {httpGet: {path: /healthz, port: 80}, initialDelaySeconds: 3, periodSeconds: 5}}}]
    - [{target: Containers, set: {readinessProbe: {grpc: {port: 9000}}}}]
    - [{target: Containers, when: has(self.readinessProbe), set: {readinessProbe: {timeoutSeconds: 4}}}]
    - [{target: Containers, remove: [readinessProbe]}]
    - [{target: Containers, default: {lifecycle: {postStart: {exec: {command: [/hook]}}}}}]
    - [{target: Containers, set: {lifecycle: {preStop: {sleep: {seconds: 5}}}}}]

resources:
  manifests:
    - app: {resources: {limits: {memory: 64Mi}}}
    - app: {resources: {requests: {memory: 2Gi}}}
    - app: {resources: {requests: {cpu: 100m}}}
    - app: {resources: {requests: {cpu: "0.25", memory: 32Mi}, limits: {cpu: "2", memory: 1Gi}}}
  rules:
    - [{target: Containers, default: {resources: {requests: {cpu: 100m, memory: 128Mi}}}}]
    - [{target: Containers, default: {resources: {requests: {cpu: "0.2"}, limits: {memory: 512Mi}}}}]
    - [{target: Containers, set: {resources: {limits: {cpu: 1500m}}}}]
    - [{target: Containers, set: {resources: {requests: {memory: {$cel: "self.?resources.?limits.?memory"}}}}}]
    - [{target: Containers, remove: [resources.limits.cpu]}]

sidecars:
  manifests:
    - pod: {metadata: {annotations: {agent: "true"}}}
    - pod: {metadata: {annotations: {agent: "true"}}, spec: {initContainers: [{name: setup, image: "busybox:1"}]}}
    - pod: {spec: {containers: [{name: logs, image: "own-logs:1"}]}}
    - pod: {spec: {containers: [{name: debug, image: "busybox:1"}, {name: cache, image: "redis:7"}]}}
    - pod: {spec: {containers: [{name: agent, image: "own-agent:1"}]}}
  rules:
    - - target: Pod
        when: pod.?metadata.?annotations.?agent.orValue('') == 'true'
        position: First
        default:
          spec:
            initContainers: [{name: agent, image: "agent:1", restartPolicy: Always, volumeMounts: [{name: agent, mountPath: /agent}]}]
            volumes: [{name: agent, emptyDir: {}}]
    - [{target: Pod, default: {spec: {initContainers: [{name: agent, image: "agent:2", restartPolicy: Always}]}}}]
    - [{target: Pod, default: {spec: {containers: [{name: logs, image: "logs:1", ports: [{containerPort: 2020}]}]}}}]
    - [{target: Pod, position: First, set: {spec: {containers: [{name: logs, image: "logs:2", args: [--tail]}]}}}]
    - [{target: Containers, containers: {names: [logs, agent], types: [App, Sidecar]}, set: {workingDir: /work}}]
    - [{target: Containers, containers: {names: [debug, logs]}, remove: ["."]}]
    - [{target: Pod, default: {metadata: {annotations: {agent: "true"}}}}]

volumes:
  manifests:
    - {app: {volumeMounts: [{name: scratch, mountPath: /scratch}]}, pod: {spec: {volumes: [{name: scratch, emptyDir: {}}]}}}
    - {app: {volumeMounts: [{name: scratch, mountPath: /scratch}]}, pod: {spec: {volumes: [{name: scratch, hostPath: {path: /scratch}}]}}}
    - {app: {volumeMounts: [{name: own, mountPath: /certs}]}, pod: {spec: {volumes: [{name: own, secret: {secretName: own}}]}}}
    - pod: {spec: {volumes: [{name: certs, secret: {secretName: own}}]}}
  rules:
    - - {target: Pod, default: {spec: {volumes: [{name: certs, configMap: {name: certs}}]}}}
      - {target: Containers, default: {volumeMounts: [{name: certs, mountPath: /certs, readOnly: true}]}}
    - [{target: Pod, each: spec.volumes, when: has(self.emptyDir), default: {emptyDir: {sizeLimit: 1Gi}}}]
    - [{target: Pod, each: spec.volumes, when: has(self.hostPath), set: {emptyDir: {}}}]
    - [{target: Containers, each: volumeMounts, set: {readOnly: true}}]
    - - {target: Containers, remove: ["volumeMounts[name=scratch]"]}
      - {target: Pod, remove: ["spec.volumes[name=scratch]"]}

# An apply replaces each of these lists as a whole.
atomic lists:
  manifests:
    - app: {args: [--port=80]}
    - app: {args: [--debug, --port=81]}
    - app: {securityContext: {capabilities: {add: [NET_RAW, CHOWN]}}}
    - pod: {spec: {tolerations: [{key: own, operator: Exists}]}}
    - pod: {spec: {tolerations: [{key: own, operator: Exists}, {key: spot, operator: Exists}]}}
    - pod: {spec: {tolerations: [{key: spot, operator: Exists}]}}
    - pod: {spec: {dnsConfig: {options: [{name: ndots, value: "5"}, {name: edns0}]}}}
  rules:
    - [{target: Containers, when: "!('--verbose' in self.?args.orValue([]))", set: {args: {$cel: "self.?args.orValue([]) + ['--verbose']"}}}]
    - [{target: Containers, default: {args: [--default]}}]
    - [{target: Containers, remove: ["args[=--debug]", "securityContext.capabilities.add[=NET_RAW]"]}]
    - [{target: Containers, default: {securityContext: {capabilities: {add: [NET_BIND_SERVICE], drop: [ALL]}}}}]
    - [{target: Pod, default: {spec: {tolerations: [{key: spot, operator: Exists}]}}}]
    - [{target: Pod, position: First, default: {spec: {tolerations: [{key: gpu, operator: Exists, effect: NoSchedule}]}}}]
    - [{target: Pod, default: {spec: {dnsConfig: {options: [{name: single-request-reopen}]}}}}]
    - [{target: Pod, set: {spec: {dnsConfig: {options: [{name: ndots, value: "2"}]}}}}]

pod fields:
  manifests:
    - pod: {spec: {securityContext: {runAsUser: 0}}}
    - pod: {spec: {securityContext: {runAsNonRoot: true, fsGroup: 5}}}
    - pod: {spec: {securityContext: {seccompProfile: {type: Localhost, localhostProfile: own.json}}}}
    - app: {securityContext: {privileged: true}}
    - pod: {spec: {terminationGracePeriodSeconds: 600}}
    - pod: {spec: {nodeSelector: {disk: ssd}}}
    - pod: {spec: {nodeSelector: {pool: own}}}
    - pod: {spec: {serviceAccountName: own}}
  rules:
    - [{target: Pod, default: {spec: {securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}}}}]
    - [{target: Pod, set: {spec: {securityContext: {fsGroup: 2000, seccompProfile: {type: RuntimeDefault}}}}}]
    - [{target: Containers, default: {securityContext: {allowPrivilegeEscalation: false}}}]
    - [{target: Containers, remove: [securityContext.privileged]}]
    - [{target: Pod, set: {spec: {terminationGracePeriodSeconds: 20}}}]
    - [{target: Pod, default: {spec: {nodeSelector: {pool: general}}}}]
    - [{target: Pod, set: {spec: {nodeSelector: {pool: spot}}}}]
    - [{target: Pod, default: {spec: {serviceAccountName: restricted}}}]

metadata:
  manifests:
    - object: {metadata: {labels: {team: own}}}
    - object: {metadata: {labels: {team: shop}, annotations: {example.com/note: own}}}
    - object: {metadata: {labels: {legacy: "true"}, finalizers: [example.com/own]}}
    - pod: {metadata: {labels: {team: own}, annotations: {example.com/note: own}}}
  rules:
    - [{default: {metadata: {labels: {team: shop}}}}]
    - [{set: {metadata: {labels: {team: platform}, annotations: {example.com/note: ours}}}}]
    - [{remove: [metadata.labels.legacy, 'metadata.annotations["example.com/note"]']}]
    - [{default: {metadata: {finalizers: [example.com/ours]}}}]
    - [{target: Pod, default: {metadata: {labels: {team: {$cel: "object.metadata.?labels.?team"}}}}}]
    - [{target: Pod, set: {metadata: {annotations: {example.com/note: ours}}}}]

strategy:
  kinds: [Deployment]
  manifests:
    - object: {spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 2}}}}
    - object: {spec: {strategy: {rollingUpdate: {maxUnavailable: 3}}, minReadySeconds: 3}}
    - object: {spec: {revisionHistoryLimit: 20, minReadySeconds: 10}}
  rules:
    - [{set: {spec: {strategy: {type: Recreate}}}}]
    - [{set: {spec: {strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0}}}}}]
    - [{default: {spec: {minReadySeconds: 10}}}]
    - [{set: {spec: {revisionHistoryLimit: 2}}}]

# These are frozen, so that they stay as they were created.
claim templates:
  kinds: [StatefulSet]
  manifests:
    - app: {volumeMounts: [{name: data, mountPath: /data}]}
  rules:
    - [{each: spec.volumeClaimTemplates, default: {spec: {storageClassName: fast}}}]
    - [{each: spec.volumeClaimTemplates, set: {spec: {resources: {requests: {storage: 5Gi}}}}}]
    - [{default: {spec: {volumeClaimTemplates: [{metadata: {name: cache}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}]}}}]
