package importing_test

import (
	"encoding/base64"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var (
	objectNamePool      = pool{"names resources.name resourceNames", isDNSLabel, []string{"web", "web-canary", "api", "db", "test-runner", "settings"}}
	namespaceNamePool   = pool{"namespaces excludedNamespaces", isDNSLabel, []string{"default", "shop", "shop", "prod-eu", "prod-us", "team-a", "staging", "kube-system"}}
	labelKeyPool        = pool{"matchExpressions.key", isLabelKey, []string{"app", "team", "env", "tier", "app.kubernetes.io/name", "example.com/owner"}}
	labelValuePool      = pool{"matchExpressions.values", isLabelValue, []string{"web", "db", "prod", "dev", "payments", "Blue", "true", "false", "3", ""}}
	annotationKeyPool   = pool{"", isLabelKey, []string{"owner", "note", "example.com/inject", "example.com/size", "prometheus.io/scrape"}}
	annotationValuePool = pool{"", isPlainText, []string{"true", "false", "enabled", "ops@example.com", "a,b", "10", "Two words", ""}}
	dataKeyPool         = pool{"", isDataKey, []string{"mode", "url", "app.properties", "token"}}
	hostPool            = pool{"host hosts", isHost, []string{"shop.example.com", "api.example.com", "shop.old.example.org", "intranet.corp"}}
)

func isHost(s string) bool { return isDNSName(s) && strings.Trim(s, "0123456789.") != "" }

var (
	workloadKindNames = []string{"Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job", "CronJob"}
	// apiVersionOf has the kinds that are drawn. Widget is a custom one.
	apiVersionOf = map[string]string{
		"Pod": "v1", "ReplicationController": "v1", "Job": "batch/v1", "CronJob": "batch/v1",
		"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "ReplicaSet": "apps/v1",
		"Namespace": "v1", "Service": "v1", "ConfigMap": "v1", "Secret": "v1", "ServiceAccount": "v1", "PersistentVolumeClaim": "v1",
		"Ingress": "networking.k8s.io/v1", "Widget": "example.com/v1",
	}
)

// randomInputs draws a valid object for each seed, and their namespaces. Most objects are of the kinds that the
// policy names, and many have its label keys, container names and other strings. The policy may be of any tool.
func randomInputs(t *testing.T, policy string) inputs {
	t.Helper()
	return drawInputs(t, policy, *firstSeed, *seeds)
}

func drawInputs(t *testing.T, policy string, first, count int) inputs {
	t.Helper()
	hints := hintsFrom(parseObjects(t, policy))
	in := inputs{user: "alice", groups: []string{"developers", "system:authenticated"}}
	taken := map[string]bool{}
	for seed := first; seed < first+count; seed++ {
		o := newDrawer(rand.NewPCG(uint64(seed), 0), hints).object()
		// The API server has some Namespaces from the start, and would refuse to create them.
		if taken[objectID(o)] || slices.Contains([]string{"/Namespace/default", "/Namespace/kube-system"}, objectID(o)) {
			accessors(o).SetName(fmt.Sprint(accessors(o).GetName(), "-", seed))
		}
		taken[objectID(o)] = true
		in.objects = append(in.objects, parseObjects(t, compactJSON(o))...)
	}
	in.addNamespaces(hints)
	return in
}

// addNamespaces draws those that the objects need. Each has its name as its seed, so that one object can be run again alone.
func (in *inputs) addNamespaces(hints hints) {
	for _, o := range in.objects {
		name := accessors(o).GetNamespace()
		if name == "" || slices.ContainsFunc(in.namespaces, func(n object) bool { return accessors(n).GetName() == name }) {
			continue
		}
		var seed [32]byte
		copy(seed[:], name)
		d := newDrawer(rand.NewChaCha8(seed), hints)
		labels := joined(d.labels(), object{"kubernetes.io/metadata.name": name})
		metadata := joined(object{"name": name, "labels": labels}, d.some(70, object{"annotations": d.annotations()}))
		in.namespaces = append(in.namespaces, object{"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
	}
}

func (d drawer) kind() string {
	all := slices.Sorted(maps.Keys(apiVersionOf))
	named := slices.DeleteFunc(slices.Clone(all), func(kind string) bool {
		resource, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
		return !d.hints.words[kind] && !d.hints.words[resource.Resource]
	})
	if len(named) == 0 || d.chance(10) {
		return oneOf(d, all...)
	}
	kind := oneOf(d, named...)
	if kind == "Pod" && d.chance(40) {
		return oneOf(d, workloadKindNames...)
	}
	return kind
}

func (d drawer) object() object {
	kind := d.kind()
	metadata := joined(d.labelsAndAnnotations(), object{"name": d.from(objectNamePool), "namespace": d.from(namespaceNamePool)})
	if kind == "Namespace" {
		metadata["name"] = metadata["namespace"]
		delete(metadata, "namespace")
	}
	metadata = joined(metadata, d.some(15, object{"finalizers": []any{oneOf(d, "example.com/keep", "example.com/backup")}}))
	return joined(object{"apiVersion": apiVersionOf[kind], "kind": kind, "metadata": metadata}, d.body(kind))
}

func (d drawer) labels() object {
	return d.textMap("labels matchLabels", labelKeyPool, labelValuePool)
}

func (d drawer) annotations() object {
	return d.textMap("annotations", annotationKeyPool, annotationValuePool)
}

func (d drawer) labelsAndAnnotations() object {
	return joined(d.some(85, object{"labels": d.labels()}), d.some(70, object{"annotations": d.annotations()}))
}

func (d drawer) body(kind string) object {
	switch kind {
	case "Pod":
		return object{"spec": d.podSpec()}
	case "Namespace":
		return nil
	case "Service":
		return object{"spec": d.serviceSpec()}
	case "Ingress":
		return object{"spec": d.ingressSpec()}
	case "Widget":
		return object{"spec": d.widgetSpec()}
	case "ConfigMap":
		return d.some(85, object{"data": d.textMap("data", dataKeyPool, annotationValuePool)})
	case "Secret":
		data := d.textMap("data stringData", dataKeyPool, annotationValuePool)
		for key, value := range data {
			data[key] = base64.StdEncoding.EncodeToString([]byte(value.(string)))
		}
		return d.some(80, object{"data": data, "type": oneOf(d, "Opaque", "example.com/key")})
	case "ServiceAccount":
		return d.some(55, object{
			"automountServiceAccountToken": d.chance(50),
			"imagePullSecrets":             d.list(3, referencePool, func(name string) object { return object{"name": name} }),
		})
	case "PersistentVolumeClaim":
		return object{"spec": joined(
			object{"accessModes": []any{oneOf(d, "ReadWriteOnce", "ReadWriteMany")}, "resources": object{"requests": object{"storage": oneOf(d, "500Mi", "10Gi", "1Ti")}}},
			d.some(60, object{"storageClassName": d.from(pool{"storageClassName", isDNSLabel, []string{"standard", "fast"}})}),
		)}
	default:
		return object{"spec": d.workloadSpec(kind)}
	}
}

func (d drawer) workloadSpec(kind string) object {
	// The selector has a label of its own, which no policy changes.
	selected := object{"selected-by": "owner"}
	metadata, pod := d.labelsAndAnnotations(), d.podSpec()
	template := object{"metadata": metadata, "spec": pod}
	if kind == "Job" || kind == "CronJob" {
		pod["restartPolicy"] = oneOf(d, "Never", "OnFailure")
		if len(metadata) == 0 {
			delete(template, "metadata")
		}
		job := joined(object{"template": template}, d.some(45, object{"backoffLimit": oneOf(d, 0, 6), "ttlSecondsAfterFinished": oneOf(d, 0, 86400)}))
		if kind == "Job" {
			return job
		}
		return joined(object{"schedule": "0 3 * * *", "jobTemplate": object{"spec": job}}, d.some(50, object{"concurrencyPolicy": oneOf(d, "Allow", "Forbid")}))
	}
	labels, _ := metadata["labels"].(object)
	metadata["labels"] = joined(labels, selected)
	spec := object{"template": template, "selector": object{"matchLabels": selected}}
	if kind == "ReplicationController" {
		spec["selector"] = selected
	}
	if kind != "DaemonSet" && d.chance(75) {
		spec["replicas"] = oneOf(d, 0, 1, 2, 3, 10)
	}
	if kind == "Deployment" {
		strategy := oneOf(d, object{"type": "Recreate"}, object{"type": "RollingUpdate", "rollingUpdate": object{"maxSurge": "50%", "maxUnavailable": 1}})
		return joined(spec, d.some(45, object{"strategy": strategy, "revisionHistoryLimit": oneOf(d, 0, 10), "minReadySeconds": 5}))
	}
	return spec
}

func (d drawer) serviceSpec() object {
	var ports []any
	for _, i := range d.Perm(3)[:1+d.IntN(3)] {
		port := object{"name": []string{"http", "https", "metrics"}[i], "port": []int{80, 443, 9090}[i]}
		ports = append(ports, joined(port, d.some(50, object{"targetPort": 8080, "protocol": "TCP"})))
	}
	spec := joined(object{"ports": ports}, d.some(80, object{"selector": d.labels(), "type": oneOf(d, "ClusterIP", "NodePort", "LoadBalancer")}))
	if spec["type"] == "LoadBalancer" {
		return joined(spec, d.some(50, object{"externalTrafficPolicy": oneOf(d, "Local", "Cluster"), "loadBalancerSourceRanges": []any{"192.0.2.0/24"}}))
	}
	return spec
}

func (d drawer) ingressSpec() object {
	rules := d.list(3, hostPool, func(host string) object {
		backend := object{"service": object{"name": "web", "port": object{"number": 80}}}
		path := object{"path": oneOf(d, "/", "/api"), "pathType": oneOf(d, "Prefix", "ImplementationSpecific"), "backend": backend}
		return joined(object{"http": object{"paths": []any{path}}}, d.some(90, object{"host": host}))
	})
	return joined(object{"rules": rules}, d.some(55, object{
		"ingressClassName": d.from(pool{"ingressClassName", isDNSLabel, []string{"nginx", "internal"}}),
		"tls":              d.list(2, referencePool, func(name string) object { return object{"secretName": name, "hosts": d.texts(2, hostPool)} }),
	}))
}

func (d drawer) widgetSpec() object {
	return d.some(70, object{
		"size":     oneOf(d, 0, 1, 5, 20),
		"color":    d.from(pool{"color", isPlainText, []string{"red", "blue", ""}}),
		"enabled":  d.chance(50),
		"tags":     d.texts(3, pool{"tags", isPlainText, []string{"new", "sale", "fragile"}}),
		"settings": d.textMap("settings", dataKeyPool, annotationValuePool),
		"parts": d.list(3, pool{"parts.name", isDNSLabel, []string{"gear", "spring", "lid"}}, func(name string) object {
			return joined(object{"name": name}, d.some(60, object{"count": oneOf(d, 1, 4)}))
		}),
	})
}

// joined has the members of all the objects. The last one wins.
func joined(objects ...object) object {
	all := object{}
	for _, o := range objects {
		maps.Copy(all, o)
	}
	return all
}

func sortedKeys(o object) []string { return slices.Sorted(maps.Keys(o)) }
