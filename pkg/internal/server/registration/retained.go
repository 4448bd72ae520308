package registration

import (
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// retainedAnnotation lists, on the mutating configuration, the resources that some rule
// matches or has matched. Their objects may carry a record of edits, and kubegraft has to
// see the writes of those objects long after the rule has gone.
//
// The configuration's rules could not serve as this list. They have no place for a
// podTemplatePath, and a wildcard in them hides the other resources of its group.
const retainedAnnotation = "kubegraft.io/retained-resources"

// retainedResource is one line of the annotation, such as "deployments.apps" or
// "widgets.example.com spec.groups[*].pod". A resource has a line for each path that rules gave it.
// A wildcard is "*.apps", "*" for the core group, or "*.*" for every group.
type retainedResource struct {
	schema.GroupResource
	// podTemplatePath is empty unless it is a place where no built-in kind has a template.
	podTemplatePath string
}

func (r retainedResource) String() string {
	return strings.TrimSpace(r.GroupResource.String() + " " + r.podTemplatePath)
}

// resourcesToRetain returns the resources that a set of rules matches today.
func resourcesToRetain(set *rule.Set, known resources) sets.Set[retainedResource] {
	retained := sets.New[retainedResource]()
	for _, r := range set.ObjectRules() {
		for _, kind := range r.Kinds {
			name := known.names[kind.GroupKind]
			if name == "" {
				continue
			}
			resource := retainedResource{GroupResource: schema.GroupResource{Group: kind.Group, Resource: name}}
			if kind.HasPod && !slices.ContainsFunc(kubeschema.BuiltinPodPaths(), kind.TemplatePath().Equal) {
				resource.podTemplatePath = kind.TemplatePath().String()
			}
			retained.Insert(resource)
		}
	}
	return retained
}

// recordPaths returns the places whose metadata may hold a record: the object itself,
// which is the empty path, and wherever a retained resource may have a pod template.
func recordPaths(retained sets.Set[retainedResource]) []fieldpath.Path {
	paths := kubeschema.BuiltinPodPaths()
	for resource := range retained {
		// A path that someone has mistyped leads nowhere. Its resource is retained all the same.
		path, err := fieldpath.Parse(resource.podTemplatePath)
		if err != nil {
			continue
		}
		if kubeschema.CheckTemplatePath(path) == nil && !slices.ContainsFunc(paths, path.Equal) {
			paths = append(paths, path)
		}
	}
	byKey := func(a, b fieldpath.Segment) int { return strings.Compare(a.Key, b.Key) }
	slices.SortFunc(paths, func(a, b fieldpath.Path) int { return slices.CompareFunc(a, b, byKey) })
	return paths
}

// parseRetained reads the annotation. Administrators edit it, so a line that does not name
// one plain resource, or a wildcard, is passed over: the API server might refuse all our rules for its sake.
func parseRetained(text string) sets.Set[retainedResource] {
	retained := sets.New[retainedResource]()
	for line := range strings.Lines(text) {
		name, path, _ := strings.Cut(strings.TrimSpace(line), " ")
		resource := schema.ParseGroupResource(name)
		if !isRetainable(resource) {
			continue
		}
		retained.Insert(retainedResource{GroupResource: resource, podTemplatePath: strings.TrimSpace(path)})
	}
	return retained
}

func isRetainable(resource schema.GroupResource) bool {
	isPlain := func(name string) bool { return !strings.ContainsAny(name, "*/") }
	if resource.Resource == wildcard {
		return resource.Group == wildcard || isPlain(resource.Group)
	}
	return resource.Resource != "" && isPlain(resource.Resource) && isPlain(resource.Group)
}

// setRetained writes the annotation, or removes it if there is nothing to list.
func setRetained(configuration *metav1.ObjectMeta, retained sets.Set[retainedResource]) {
	if retained.Len() == 0 {
		delete(configuration.Annotations, retainedAnnotation)
		return
	}
	var lines []string
	for resource := range retained {
		lines = append(lines, resource.String()+"\n")
	}
	slices.Sort(lines)
	metav1.SetMetaDataAnnotation(configuration, retainedAnnotation, strings.Join(lines, ""))
}

// lastRetained is the list as this replica last saw it stored.
//
// In an emergency an administrator deletes the configuration, deletes the rule that did
// the harm, and installs the configuration again. The new one has no list, just when that
// rule's edits most need taking out. So the list is carried over from the old one.
type lastRetained struct {
	configuration types.UID
	resources     sets.Set[retainedResource]
}

// read returns the resources that a stored configuration retains, or should inherit.
func (l *lastRetained) read(stored *registrationv1.MutatingWebhookConfiguration) sets.Set[retainedResource] {
	text, annotated := stored.Annotations[retainedAnnotation]
	// If the same configuration has lost its annotation, an administrator has cleared the list.
	if annotated || stored.UID == l.configuration {
		l.configuration = stored.UID
		l.resources = parseRetained(text)
	}
	return l.resources
}
