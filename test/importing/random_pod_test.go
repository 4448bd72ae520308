package importing_test

import (
	"fmt"
	"slices"
	"strings"
)

var (
	containerNamePool = pool{"containers.name initContainers.name", isDNSLabel, []string{"app", "web", "worker", "proxy", "log-agent", "istio-proxy", "setup"}}
	volumeNamePool    = pool{"volumes.name volumeMounts.name", isDNSLabel, []string{"data", "tmp", "config", "certs", "cache"}}
	mountPathPool     = pool{"mountPath hostPath.path", isMountPath, []string{"/data", "/tmp", "/etc/config", "/etc/ssl/certs", "/var/run/docker.sock"}}
	envNamePool       = pool{"env.name", isEnvName, []string{"TZ", "LOG_LEVEL", "HTTP_PROXY", "POD_IP", "JAVA_OPTS", "DEBUG"}}
	envValuePool      = pool{"env.value", isPlainText, []string{"UTC", "debug", "true", "1", "", "http://proxy:3128", "$(POD_IP):80"}}
	referencePool     = pool{"configMapRef.name secretRef.name configMap.name secretName imagePullSecrets.name claimName", isDNSLabel, []string{"settings", "credentials", "regcred", "shared"}}
	argumentPool      = pool{"args command", isPlainText, []string{"--verbose", "--port=8080", "serve", "--insecure", "-c"}}
	capabilityPool    = pool{"capabilities.add capabilities.drop", isCapability, []string{"ALL", "NET_RAW", "NET_ADMIN", "CHOWN", "NET_BIND_SERVICE"}}
	nodeLabelPool     = pool{"tolerations.key matchExpressions.key topologyKey", isLabelKey, []string{"dedicated", "pool", "kubernetes.io/arch", "topology.kubernetes.io/zone"}}
	nodeValuePool     = pool{"tolerations.value matchExpressions.values", isLabelValue, []string{"gpu", "spot", "arm64", "true"}}
	imagePool         = pool{"image", isImage, []string{
		"nginx", "nginx:latest", "nginx:1.29", "busybox:1.36", "library/redis:7", "bitnami/postgresql:16.1", "docker.io/nginx:1.29",
		"docker.io/library/alpine", "index.docker.io/acme/api:v2", "ghcr.io/acme/tools/cli:v1.2.3", "quay.io/acme/api:latest",
		"registry.k8s.io/pause:3.10", "registry.example.com/shop/web:2.0", "registry.example.com:5000/web", "localhost/dev:test", "localhost:5000/dev",
		"nginx@sha256:" + strings.Repeat("ab", 32), "ghcr.io/acme/api:v1@sha256:" + strings.Repeat("cd", 32),
	}}
)

// isCapability leaves out the one that is not valid beside allowPrivilegeEscalation: false.
func isCapability(s string) bool {
	return isEnvName(s) && s == strings.ToUpper(s) && s != "CAP_SYS_ADMIN"
}

func (d drawer) podSpec() object {
	// Some Pods have hardly a field, and some have most.
	fullness := oneOf(d, 5, 35, 55, 85)
	spec := d.some(fullness, object{
		"volumes":          d.list(4, volumeNamePool, d.volume),
		"tolerations":      d.list(3, nodeLabelPool, d.toleration),
		"nodeSelector":     d.textMap("nodeSelector", nodeLabelPool, nodeValuePool),
		"imagePullSecrets": d.list(3, referencePool, func(name string) object { return object{"name": name} }),
		"affinity":         d.affinity(),
		"dnsConfig":        d.dnsConfig(),
		"securityContext":  d.podSecurityContext(),
		"topologySpreadConstraints": d.list(2, nodeLabelPool, func(key string) object {
			return object{"topologyKey": key, "maxSkew": oneOf(d, 1, 2), "whenUnsatisfiable": oneOf(d, "DoNotSchedule", "ScheduleAnyway")}
		}),
	})
	spec = joined(spec, d.some(fullness/2, object{
		"serviceAccountName":            d.from(pool{"serviceAccountName", isDNSLabel, []string{"default", "builder"}}),
		"priorityClassName":             d.from(pool{"priorityClassName", isDNSLabel, []string{"high", "low"}}),
		"runtimeClassName":              d.from(pool{"runtimeClassName", isDNSLabel, []string{"gvisor", "kata"}}),
		"schedulerName":                 d.from(pool{"schedulerName", isDNSLabel, []string{"default-scheduler", "batch"}}),
		"automountServiceAccountToken":  d.chance(50),
		"enableServiceLinks":            d.chance(50),
		"hostNetwork":                   d.chance(50),
		"dnsPolicy":                     oneOf(d, "ClusterFirst", "Default"),
		"terminationGracePeriodSeconds": oneOf(d, 0, 30, 120),
		"hostAliases":                   []any{object{"ip": oneOf(d, "10.0.0.1", "10.0.0.2"), "hostnames": []any{"db.internal"}}},
	}))
	volumes, _ := spec["volumes"].([]any)
	var containers, initContainers []any
	for i, name := range d.distinct(6, containerNamePool) {
		container := d.container(name, i, itemNames(volumes), fullness)
		if i == 0 || d.chance(60) {
			containers = append(containers, container)
			continue
		}
		if d.chance(35) {
			container["restartPolicy"] = "Always"
		} else {
			delete(container, "readinessProbe")
			delete(container, "livenessProbe")
			delete(container, "lifecycle")
		}
		initContainers = append(initContainers, container)
	}
	spec["containers"] = containers
	if initContainers != nil {
		spec["initContainers"] = initContainers
	}
	return spec
}

func (d drawer) container(name string, index int, volumes []string, fullness int) object {
	container := d.some(fullness, object{
		"imagePullPolicy": oneOf(d, "Always", "IfNotPresent", "Never"),
		"args":            d.texts(3, argumentPool),
		"env":             d.list(4, envNamePool, d.envVar),
		"envFrom": d.list(2, referencePool, func(name string) object {
			return object{oneOf(d, "configMapRef", "secretRef"): object{"name": name}}
		}),
		"ports":           d.containerPorts(index),
		"resources":       d.resources(),
		"securityContext": d.containerSecurityContext(),
	})
	container = joined(container, object{"name": name, "image": d.from(imagePool)}, d.some(fullness/3, object{
		"command":        []any{"/bin/run"},
		"readinessProbe": d.probe(),
		"livenessProbe":  d.probe(),
		"lifecycle":      object{oneOf(d, "preStop", "postStart"): object{"exec": object{"command": []any{"/bin/hook"}}}},
	}))
	if len(volumes) > 0 && d.chance(75) {
		container["volumeMounts"] = d.list(3, mountPathPool, func(path string) object {
			return joined(object{"name": oneOf(d, volumes...), "mountPath": path}, d.some(30, object{"readOnly": d.chance(70), "subPath": "part"}))
		})
	}
	return container
}

func (d drawer) envVar(name string) object {
	if d.chance(75) {
		return object{"name": name, "value": d.from(envValuePool)}
	}
	return object{"name": name, "valueFrom": oneOf(d,
		object{"fieldRef": object{"fieldPath": "status.podIP"}},
		object{oneOf(d, "secretKeyRef", "configMapKeyRef"): object{"name": d.from(referencePool), "key": "value"}},
	)}
}

// containerPorts are the common ones only in the first container, since on the host's network no two may share a port.
func (d drawer) containerPorts(index int) []any {
	var ports []any
	for _, i := range d.Perm(4)[:1+d.IntN(2)] {
		port := object{"containerPort": []int{80, 443, 8080, 9090}[i] + index}
		name := []string{"http", "https", "web", "metrics"}[i]
		ports = append(ports, joined(port, d.some(55, object{"name": name, "protocol": oneOf(d, "TCP", "TCP", "UDP")})))
	}
	return ports
}

func (d drawer) resources() object {
	return d.some(70, object{
		"requests": d.some(70, object{"cpu": oneOf(d, "10m", "50m", "0.05"), "memory": oneOf(d, "16Mi", "64Mi", "50M")}),
		"limits":   d.some(70, object{"cpu": oneOf(d, "50m", "500m", "2"), "memory": oneOf(d, "64Mi", "512Mi", "2Gi")}),
	})
}

func (d drawer) probe() object {
	handler := oneOf(d, object{"httpGet": object{"path": "/healthz", "port": 8080}}, object{"tcpSocket": object{"port": 80}})
	return joined(handler, d.some(50, object{"periodSeconds": oneOf(d, 5, 30), "timeoutSeconds": oneOf(d, 1, 3)}))
}

func (d drawer) sharedSecurityContext() object {
	context := d.some(40, object{
		"runAsNonRoot": d.chance(50),
		"runAsUser":    oneOf(d, 0, 1000, 65534),
		"runAsGroup":   oneOf(d, 0, 3000),
		"seccompProfile": oneOf(d, object{"type": "RuntimeDefault"}, object{"type": "Unconfined"},
			object{"type": "Localhost", "localhostProfile": "audit.json"}),
	})
	// The API server accepts the two together, but no kubelet would start the container.
	if context["runAsUser"] == 0 && context["runAsNonRoot"] == true {
		delete(context, "runAsNonRoot")
	}
	return context
}

func (d drawer) podSecurityContext() object {
	return joined(d.sharedSecurityContext(), d.some(35, object{
		"fsGroup":            oneOf(d, 0, 2000),
		"supplementalGroups": oneOf(d, []any{4000}, []any{10, 4000}),
		"sysctls":            []any{object{"name": oneOf(d, "kernel.shm_rmid_forced", "kernel.msgmax"), "value": "1"}},
	}))
}

func (d drawer) containerSecurityContext() object {
	context := joined(d.sharedSecurityContext(), d.some(50, object{
		"privileged":               d.chance(40),
		"allowPrivilegeEscalation": d.chance(50),
		"readOnlyRootFilesystem":   d.chance(50),
		"capabilities":             d.some(70, object{"add": d.texts(3, capabilityPool), "drop": d.texts(2, capabilityPool)}),
	}))
	if context["privileged"] == true {
		delete(context, "allowPrivilegeEscalation")
	}
	return context
}

func (d drawer) volume(name string) object {
	return joined(object{"name": name}, oneOf(d,
		object{"emptyDir": object{}},
		object{"emptyDir": d.some(60, object{"medium": "Memory", "sizeLimit": oneOf(d, "50Mi", "5Gi")})},
		object{"configMap": object{"name": d.from(referencePool)}},
		object{"secret": object{"secretName": d.from(referencePool)}},
		object{"hostPath": object{"path": d.from(mountPathPool)}},
		object{"persistentVolumeClaim": object{"claimName": d.from(referencePool)}},
		object{"projected": object{"sources": []any{object{"configMap": object{"name": d.from(referencePool)}}}}},
	))
}

func (d drawer) toleration(key string) object {
	toleration := oneOf(d,
		object{"key": key, "operator": "Exists"},
		object{"key": key, "operator": "Equal", "value": d.from(nodeValuePool)},
		object{"key": key, "operator": "Equal", "value": d.from(nodeValuePool)},
	)
	if key == "pool" && d.chance(30) {
		toleration = object{"operator": "Exists"}
	}
	return joined(toleration, d.some(80, object{"effect": oneOf(d, "NoSchedule", "NoSchedule", "NoExecute")}))
}

func (d drawer) affinity() object {
	nodeTerm := func(key string) object {
		return object{"matchExpressions": []any{object{"key": key, "operator": oneOf(d, "In", "NotIn"), "values": d.texts(2, nodeValuePool)}}}
	}
	podTerm := object{"topologyKey": "kubernetes.io/hostname", "labelSelector": object{"matchLabels": object{"app": d.from(labelValuePool)}}}
	return d.some(65, object{
		"nodeAffinity": d.some(65, object{
			"requiredDuringSchedulingIgnoredDuringExecution":  object{"nodeSelectorTerms": d.list(2, nodeLabelPool, nodeTerm)},
			"preferredDuringSchedulingIgnoredDuringExecution": []any{object{"weight": 10, "preference": nodeTerm(d.from(nodeLabelPool))}},
		}),
		"podAntiAffinity": d.some(60, object{
			"requiredDuringSchedulingIgnoredDuringExecution":  []any{podTerm},
			"preferredDuringSchedulingIgnoredDuringExecution": []any{object{"weight": 50, "podAffinityTerm": podTerm}},
		}),
	})
}

func (d drawer) dnsConfig() object {
	options := pool{"options.name", isDNSLabel, []string{"ndots", "timeout", "edns0", "single-request-reopen"}}
	return d.some(65, object{
		"nameservers": []any{oneOf(d, "10.0.0.10", "10.0.0.11")},
		"searches":    d.texts(2, pool{"searches", isDNSName, []string{"corp.example.com", "svc.example.com"}}),
		"options": d.list(3, options, func(name string) object {
			if slices.Contains([]string{"edns0", "single-request-reopen"}, name) {
				return object{"name": name}
			}
			return object{"name": name, "value": fmt.Sprint(1 + d.IntN(5))}
		}),
	})
}
