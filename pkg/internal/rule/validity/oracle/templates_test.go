//go:build !unit

package oracle_test

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// child is an object as a controller would make it from a template.
type child struct {
	kind kubeschema.GroupKind
	// collection is its URL, with a place for the namespace.
	collection string
	object     *jsontree.Node
}

// childrenOf returns the Pod, the Job and the claims that an object has templates for.
func childrenOf(k *kind, object *jsontree.Node) []child {
	var children []child
	if template := object.Get(k.PodPath...); k.HasPod && k.GroupKind != kubeschema.PodKind && template != nil {
		pod := fromTemplate(`{apiVersion: v1, kind: Pod, metadata: {name: web-x7k2p}}`, template, "labels", "annotations", "finalizers")
		pod = pod.With(jsontree.Member{Key: "spec", Value: asMemberOfSet(withoutClassValues(template.Get("spec")), object)})
		children = append(children, child{kubeschema.PodKind, "/api/v1/namespaces/%s/pods", pod})
	}
	if template := object.Get("spec", "jobTemplate"); template != nil {
		job := fromTemplate(`{apiVersion: batch/v1, kind: Job, metadata: {name: web-29000000}}`, template, "labels", "annotations")
		children = append(children, child{kubeschema.JobKind, "/apis/batch/v1/namespaces/%s/jobs", job})
	}
	for _, template := range object.Get("spec", "volumeClaimTemplates").Items() {
		start := `{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data-web-0}}`
		claim := fromTemplate(start, template, "labels", "annotations", "finalizers", "ownerReferences", "generateName")
		children = append(children, child{kubeschema.GroupKind{Kind: "PersistentVolumeClaim"}, "/api/v1/namespaces/%s/persistentvolumeclaims", claim})
	}
	return children
}

func fromTemplate(start string, template *jsontree.Node, metadataFields ...string) *jsontree.Node {
	object := parseYAML(start).With(jsontree.Member{Key: "spec", Value: template.Get("spec")})
	for _, field := range metadataFields {
		object = object.Put([]string{"metadata", field}, template.Get("metadata", field))
	}
	return object
}

// withoutClassValues leaves out what must equal a class's own values, since only the cluster knows whether it does.
func withoutClassValues(spec *jsontree.Node) *jsontree.Node {
	if spec.Get("priorityClassName").Text() != "" {
		spec = spec.With(jsontree.Member{Key: "priority"}, jsontree.Member{Key: "preemptionPolicy"})
	}
	if spec.Get("runtimeClassName").Text() != "" {
		spec = spec.With(jsontree.Member{Key: "overhead"})
	}
	return spec
}

// asMemberOfSet adds the subdomain and the volumes that a StatefulSet gives its Pods.
func asMemberOfSet(spec, workload *jsontree.Node) *jsontree.Node {
	if service := workload.Get("spec", "serviceName"); service.Text() != "" {
		spec = spec.With(jsontree.Member{Key: "subdomain", Value: service})
	}
	for _, claim := range workload.Get("spec", "volumeClaimTemplates").Items() {
		name := claim.Get("metadata", "name").Text()
		isReplaced := func(volume *jsontree.Node) bool { return volume.Get("name").Text() == name }
		volumes := slices.DeleteFunc(slices.Clone(spec.Get("volumes").Items()), isReplaced)
		volumes = append(volumes, parseYAML(fmt.Sprintf(`{name: %q, persistentVolumeClaim: {claimName: %q}}`, name, name+"-web-0")))
		spec = spec.With(jsontree.Member{Key: "volumes", Value: jsontree.NewArray(volumes...)})
	}
	return spec
}

// changedChildren returns the children of edited that base does not have.
func changedChildren(k *kind, base, edited *jsontree.Node) []child {
	before := childrenOf(k, base)
	return slices.DeleteFunc(childrenOf(k, edited), func(made child) bool {
		return slices.ContainsFunc(before, func(other child) bool { return jsontree.Equal(made.object, other.object) })
	})
}

func (c *client) dryRunChild(made child) answer {
	return c.send(http.MethodPost, fmt.Sprintf(made.collection, c.namespace)+"?dryRun=All", made.object, nil)
}

// refusalOfChildren returns "" if the API server accepts them all.
func (c *client) refusalOfChildren(k *kind, object *jsontree.Node) string {
	for _, made := range childrenOf(k, object) {
		if a := c.dryRunChild(made); !a.accepted() {
			return a.refusal
		}
	}
	return ""
}

// storesChildren reports whether the API server accepts each child that the edits change, and drops nothing of it.
func (t *trial) storesChildren(base, edited *jsontree.Node) bool {
	for _, made := range changedChildren(t.write.kind, base, edited) {
		a := t.client.dryRunChild(made)
		if !a.accepted() || !survives(t.catalog.Kind(made.kind).Versions[0].Type, nil, made.object, a.object) {
			return false
		}
	}
	return true
}
