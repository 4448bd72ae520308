package kubeschema

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

// GroupKind names a kind in all its versions.
type GroupKind = schema.GroupKind

// Kinds that rules or guards treat specially.
var (
	PodKind       = GroupKind{Kind: "Pod"}
	NamespaceKind = GroupKind{Kind: "Namespace"}
	SecretKind    = GroupKind{Kind: "Secret"}
	JobKind       = GroupKind{Group: "batch", Kind: "Job"}

	crdKind = GroupKind{Group: apiextensionsv1.GroupName, Kind: "CustomResourceDefinition"}
)

// Scope says whether a kind's objects live in namespaces.
type Scope uint8

// The scopes. That of a custom kind is unknown without its CRD.
const (
	UnknownScope Scope = iota
	Namespaced
	Cluster
)

// Kind describes a kind of object.
type Kind struct {
	GroupKind
	Builtin bool
	// Resource is the plural name in URLs, or "" for a custom kind without its CRD.
	Resource string
	// Subresource is set if this describes what is sent to one.
	Subresource Subresource
	Scope       Scope
	// Versions has the preferred one first. A custom kind without its CRD has
	// one, with no name.
	Versions []Version
	// HasPod is set if the kind keeps, or may keep, a pod's metadata and spec at PodPaths.
	HasPod bool
	// PodPaths has one path, unless Join made the kind. It is empty for Pod itself, and has [*] for each list on the way.
	PodPaths []fieldpath.Path
	// PodPath has the map keys of the first of those, and passes over list items.
	PodPath []string
	Frozen  *Freeze
}

// Version is one API version of a kind.
type Version struct {
	Name string
	Type *Type
	// statusSubresource is set if a custom kind's CRD gives the version one.
	statusSubresource bool
	// Go is the struct that the API server decodes a built-in kind into.
	Go reflect.Type
	// ClusterMinor is the minor version of the Kubernetes that serves it, or 0 if that is not known.
	ClusterMinor int

	// podTemplate is set for a built-in kind that has a pod.
	podTemplate *Type
}

// Version returns the version with a name, or the preferred one if it is unknown.
func (k *Kind) Version(name string) Version { return k.Versions[k.VersionIndex(name)] }

// VersionIndex returns the place of that version in Versions.
func (k *Kind) VersionIndex(name string) int {
	if i := slices.IndexFunc(k.Versions, func(v Version) bool { return v.Name == name }); i >= 0 {
		return i
	}
	return 0
}

// String returns the kind as a rule names it.
func (k *Kind) String() string {
	if k.GroupKind == BindingKind || k.Builtin && builtinNames()[k.Kind] == k.GroupKind {
		return k.Kind
	}
	return k.Group + "/" + k.Kind
}

type apiResource struct {
	group, version, kind, name string
	scope                      Scope
}

func (r apiResource) groupKind() GroupKind { return GroupKind{Group: r.group, Kind: r.kind} }

// builtinResources adds the one built-in kind of interest that client-go lacks.
var builtinResources = slices.Concat(upstreamResources, []apiResource{
	{crdKind.Group, "v1", crdKind.Kind, "customresourcedefinitions", Cluster},
})

func isBuiltin(gk GroupKind) bool {
	return slices.ContainsFunc(builtinResources, func(r apiResource) bool { return r.groupKind() == gk })
}

func builtinKind(gk GroupKind) *Kind {
	kind := &Kind{GroupKind: gk, Builtin: true}
	kind.PodPath, kind.HasPod = podPaths[gk]
	kind.PodPaths = []fieldpath.Path{fieldpath.Of(kind.PodPath...)}
	for _, r := range builtinResources {
		if r.groupKind() != gk {
			continue
		}
		goType := scheme.Scheme.KnownTypes(schema.GroupVersion{Group: r.group, Version: r.version})[r.kind]
		if gk == crdKind {
			goType = reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
		}
		kind.Resource = r.name
		kind.Scope = r.scope
		kind.Versions = append(kind.Versions, Version{Name: r.version, Type: FromGo(goType), Go: goType})
	}
	return kind
}
