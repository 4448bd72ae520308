package kubeschema

import (
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// bookkeeping is what the API server, kubectl and controllers note in an object. It says nothing of what its author wants.
var bookkeeping = [][]string{
	{"status"},
	{"metadata", "uid"}, {"metadata", "resourceVersion"}, {"metadata", "generation"}, {"metadata", "creationTimestamp"},
	{"metadata", "deletionTimestamp"}, {"metadata", "deletionGracePeriodSeconds"}, {"metadata", "managedFields"}, {"metadata", "selfLink"},
	{"metadata", "annotations", corev1.LastAppliedConfigAnnotation},
	{"metadata", "annotations", "deployment.kubernetes.io/revision"},
	{"metadata", "annotations", appsv1.DeprecatedTemplateGeneration},
}

// assignedFields returns those of a kind that a cluster gives a value of its own choice, unless the manifest has one.
func assignedFields(kind GroupKind) [][]string {
	return map[GroupKind][][]string{
		PodKind:       {{"spec", "nodeName"}, {"spec", EphemeralContainers}},
		NamespaceKind: {{"metadata", "labels", corev1.LabelMetadataName}, {"spec", "finalizers"}},
		JobKind:       slices.Concat([][]string{{"spec", "selector"}}, jobLabelsAt("metadata"), jobLabelsAt("spec", "template", "metadata")),
		{Kind: "Service"}: {
			{"spec", "clusterIP"}, {"spec", "clusterIPs"}, {"spec", "ipFamilies"}, {"spec", "ipFamilyPolicy"}, {"spec", "healthCheckNodePort"},
		},
		{Kind: "PersistentVolumeClaim"}: {
			{"metadata", "finalizers"}, {"spec", "volumeName"},
			{"metadata", "annotations", "pv.kubernetes.io/bind-completed"}, {"metadata", "annotations", "pv.kubernetes.io/bound-by-controller"},
			{"metadata", "annotations", "volume.kubernetes.io/storage-provisioner"}, {"metadata", "annotations", "volume.beta.kubernetes.io/storage-provisioner"},
		},
	}[kind]
}

func jobLabelsAt(metadata ...string) [][]string {
	var paths [][]string
	for _, label := range []string{batchv1.JobNameLabel, batchv1.ControllerUidLabel, "job-name", "controller-uid"} {
		paths = append(paths, slices.Concat(metadata, []string{"labels", label}))
	}
	return paths
}

// IsServed reports whether an object came from an API server, and so has that server's defaults.
func IsServed(object *jsontree.Node) bool {
	has := func(key string) bool { return !object.Get("metadata", key).IsNull() }
	return has("uid") || has("resourceVersion") || has("creationTimestamp") || has("managedFields")
}

// WithoutBookkeeping returns an object without its status, and without what is noted in its metadata once it is stored.
func WithoutBookkeeping(object *jsontree.Node) *jsontree.Node {
	for _, keys := range bookkeeping {
		if object.Get(keys...) != nil {
			object = object.Put(keys, nil)
		}
	}
	return object
}

// WithoutDefaults returns a served object without the defaults that another form of it leaves out.
func (t *Type) WithoutDefaults(served, other *jsontree.Node) *jsontree.Node {
	return new(unfiller).strip(t, served, other, nil)
}

// WithoutAssigned is WithoutDefaults for a served object and its manifest. It also takes out what the cluster may have
// chosen, such as a Service's address, and returns those paths: a user who edited the object may have chosen them too.
func (k *Kind) WithoutAssigned(t *Type, served, manifest *jsontree.Node) (*jsontree.Node, []fieldpath.Path) {
	u := &unfiller{guesses: true}
	for _, keys := range assignedFields(k.GroupKind) {
		if served.Get(keys...) != nil && manifest.Get(keys...) == nil {
			served = served.Put(keys, nil)
			u.guessed = append(u.guessed, fieldpath.Of(keys...))
		}
	}
	if k.GroupKind == JobKind && len(manifest.Get("metadata", "labels").Members()) == 0 {
		served = withoutTemplateLabels(served)
	}
	return u.strip(t, served, manifest, nil), u.guessed
}

// withoutTemplateLabels is for a Job that had no labels, and so was given those of its template.
func withoutTemplateLabels(job *jsontree.Node) *jsontree.Node {
	for _, label := range job.Get("spec", "template", "metadata", "labels").Members() {
		if keys := []string{"metadata", "labels", label.Key}; jsontree.Equal(job.Get(keys...), label.Value) {
			job = job.Put(keys, nil)
		}
	}
	return job
}

// unfiller takes out of a served object what the API server has filled in.
type unfiller struct {
	// guesses is set if a default that depends on the object is taken out, whatever its value. guessed has those paths.
	guesses bool
	guessed []fieldpath.Path
}

func (u *unfiller) strip(t *Type, served, other *jsontree.Node, path fieldpath.Path) *jsontree.Node {
	if t.Shape == Any {
		return served
	}
	if served.Kind() == jsontree.Array {
		return u.stripItems(t, served, other, path)
	}
	var changes []jsontree.Member
	for _, m := range served.Members() {
		at := path.Join(fieldpath.Segment{Key: m.Key})
		var value *jsontree.Node
		if !other.Get(m.Key).IsNull() || !u.isFilledIn(t, served, m.Key, at) {
			value = u.strip(t.Child(m.Key), withoutAddedParts(t, served, other, m.Key), other.Get(m.Key), at)
		}
		if value != m.Value {
			changes = append(changes, jsontree.Member{Key: m.Key, Value: value})
		}
	}
	if changes == nil {
		return served
	}
	return served.With(changes...)
}

func (u *unfiller) stripItems(t *Type, served, other *jsontree.Node, path fieldpath.Path) *jsontree.Node {
	items := slices.Clone(served.Items())
	counterparts := make([]*jsontree.Node, len(items))
	if t.Identity == nil {
		copy(counterparts, other.Items())
	} else {
		others := t.Identity.KeyItems(other)
		for i, id := range t.Identity.KeyItems(served).IDs {
			counterparts[i] = others.Get(id)
		}
	}
	for i, item := range items {
		items[i] = u.strip(t.Item(), item, counterparts[i], path.Join(t.ItemSegment(item)))
	}
	return served.WithItems(items)
}

// isFilledIn reports whether the API server would give a struct the value that it has at a key.
func (u *unfiller) isFilledIn(t *Type, served *jsontree.Node, key string, at fieldpath.Path) bool {
	field, value := t.Fields[key], served.Get(key)
	switch {
	case field == nil || field.Conditional && IsEmptyMap(value):
		// A volume with no source gets an emptyDir, but nobody leaves that out on purpose.
		return false
	case t.Model == reflect.TypeFor[corev1.ServicePort]() && key == "targetPort":
		return jsontree.Equal(value, served.Get("port"))
	case !t.Same(served.With(jsontree.Member{Key: key}), served):
		return false
	case field.Default != nil || field.Alias || IsZero(value) || key == pullPolicy || key == "requests":
		return true
	case u.guesses:
		u.guessed = append(u.guessed, at)
	}
	return u.guesses
}

// withoutAddedParts returns the value at a key without the entries and items that a Pod is given beside its own.
func withoutAddedParts(t *Type, served, other *jsontree.Node, key string) *jsontree.Node {
	value, own, field := served.Get(key), other.Get(key), t.Fields[key]
	if field == nil {
		return value
	}
	if key == "requests" && field.Defaulted {
		for _, request := range value.Members() {
			if own.Get(request.Key) == nil && jsontree.Equal(request.Value, served.Get("limits", request.Key)) {
				value = value.With(jsontree.Member{Key: request.Key})
			}
		}
		return value
	}
	if key != "tolerations" && key != "volumes" && key != "volumeMounts" || field.Type.Identity == nil || value.Kind() != jsontree.Array {
		return value
	}
	owned := field.Type.Identity.KeyItems(own)
	isAdded := func(item *jsontree.Node) bool {
		isDefault := slices.ContainsFunc(field.Default.Items(), func(added *jsontree.Node) bool { return jsontree.Equal(added, item) })
		return (isDefault || TokenVolume.MatchString(item.Get("name").Text())) && !owned.Has(ItemID{Identity: field.Type.Identity.Of(item)})
	}
	return value.WithItems(slices.DeleteFunc(slices.Clone(value.Items()), isAdded))
}
