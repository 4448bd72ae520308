package kubeschema

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/kubernetes/scheme"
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
	Scope    Scope
	// Versions has the preferred one first. A custom kind without its CRD has
	// one, with no name.
	Versions []Version
	// HasPod is set if the kind keeps, or may keep, a pod's metadata and spec at
	// PodPath. That is empty for Pod itself.
	HasPod  bool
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

// Version returns the index of a version, or of the preferred one if it is unknown.
func (k *Kind) Version(name string) int {
	return max(0, slices.IndexFunc(k.Versions, func(v Version) bool { return v.Name == name }))
}

// String returns the kind as a rule names it.
func (k *Kind) String() string {
	if k.Builtin && builtinNames()[k.Kind] == k.GroupKind {
		return k.Kind
	}
	return k.Group + "/" + k.Kind
}

// Catalog knows the built-in kinds and some CRDs. It is safe for concurrent use.
type Catalog struct {
	crds map[GroupKind]*apiextensionsv1.CustomResourceDefinition

	mutex  sync.Mutex
	served *served
	kinds  map[kindKey]*Kind
}

type kindKey struct {
	GroupKind
	podPath string
}

// NewCatalog returns a catalog, which keeps the CRDs.
func NewCatalog(crds ...*apiextensionsv1.CustomResourceDefinition) *Catalog {
	return NewClusterCatalog(APIServer{}, crds...)
}

// NewClusterCatalog is NewCatalog with the built-in kinds as one API server has them.
func NewClusterCatalog(server APIServer, crds ...*apiextensionsv1.CustomResourceDefinition) *Catalog {
	c := &Catalog{
		crds:   map[GroupKind]*apiextensionsv1.CustomResourceDefinition{},
		served: newServed(server),
		kinds:  map[kindKey]*Kind{},
	}
	for _, crd := range crds {
		c.crds[GroupKind{Group: crd.Spec.Group, Kind: crd.Spec.Names.Kind}] = crd
	}
	return c
}

// Kind describes any kind, taking one it does not know for a custom kind.
func (c *Catalog) Kind(gk GroupKind) *Kind { return c.KindAt(gk, nil) }

// KindAt is Kind with the place where a custom kind keeps its pod template,
// or nil for the usual one.
func (c *Catalog) KindAt(gk GroupKind, podPath []string) *Kind {
	builtin := isBuiltin(gk)
	if podPath == nil || builtin {
		podPath = usualPodPath
	}
	key := kindKey{gk, fmt.Sprintf("%q", podPath)}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if kind := c.kinds[key]; kind != nil {
		return kind
	}
	var kind *Kind
	if builtin {
		kind = c.served.builtinKind(gk)
	} else {
		kind = customKind(gk, c.crds[gk], podPath, c.served.customPodTemplate)
	}
	for i := range kind.Versions {
		kind.Versions[i].ClusterMinor = c.served.Minor
	}
	kind.Frozen = frozenFields(gk, kind.Versions[0].ClusterMinor)
	slices.SortFunc(kind.Versions, func(a, b Version) int { return version.CompareKubeAwareVersionStrings(b.Name, a.Name) })
	c.kinds[key] = kind
	return kind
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
	for _, r := range builtinResources {
		if r.groupKind() != gk {
			continue
		}
		goType := scheme.Scheme.KnownTypes(schema.GroupVersion{Group: r.group, Version: r.version})[r.kind]
		if gk == crdKind {
			goType = reflect.TypeFor[apiextensionsv1.CustomResourceDefinition]()
		}
		kind.Resource, kind.Scope = r.name, r.scope
		kind.Versions = append(kind.Versions, Version{Name: r.version, Type: FromGo(goType), Go: goType})
	}
	return kind
}

// builtinNames maps a bare name to its kind. The core group sorts first, and wins.
var builtinNames = sync.OnceValue(func() map[string]GroupKind {
	names := map[string]GroupKind{}
	for _, r := range slices.Backward(builtinResources) {
		names[r.kind] = r.groupKind()
	}
	return names
})

// ParseKinds returns the kinds that an entry of match.kinds stands for.
func ParseKinds(name string) ([]GroupKind, error) {
	if name == workloadsName {
		return workloads, nil
	}
	if strings.Contains(name, "*") {
		return nil, fmt.Errorf("%q is not a kind; name each one, or write %s", name, workloadsName)
	}
	group, kind, qualified := strings.Cut(name, "/")
	gk := GroupKind{Group: group, Kind: kind}
	if builtin, ok := builtinNames()[name]; ok {
		return []GroupKind{builtin}, nil
	}
	if qualified && (isBuiltin(gk) || isCustom(gk)) {
		return []GroupKind{gk}, nil
	}
	kind = name[strings.LastIndex(name, "/")+1:]
	if strings.Count(name, "/") == 2 && strings.Contains(group, ".") {
		return nil, fmt.Errorf("%q has a version, but a rule matches every version; did you mean %q?", name, group+"/"+kind)
	}
	nearest, _ := Nearest(kind, append(slices.Sorted(maps.Keys(builtinNames())), workloadsName))
	return nil, fmt.Errorf("unknown kind %q; did you mean %q? A custom kind is written group/Kind", name, nearest)
}

// isCustom reports whether a CRD could define the kind.
func isCustom(gk GroupKind) bool {
	builtinGroup := slices.ContainsFunc(builtinResources, func(r apiResource) bool { return r.group == gk.Group })
	return !builtinGroup && strings.Contains(gk.Group, ".") && validation.IsDNS1123Subdomain(gk.Group) == nil &&
		validation.IsDNS1035Label(strings.ToLower(gk.Kind)) == nil
}
