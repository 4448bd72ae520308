package kubeschema

import (
	"slices"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/version"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

// Catalog knows the built-in kinds and some CRDs. It is safe for concurrent use.
type Catalog struct {
	crds map[GroupKind]*apiextensionsv1.CustomResourceDefinition

	mutex        sync.Mutex
	cluster      *clusterSchema
	kinds        map[kindKey]*Kind
	subresources map[subresourceKey]*Kind
}

type kindKey struct {
	GroupKind
	podPath fieldpath.ID
}

// NewCatalog returns a catalog, which keeps the CRDs.
func NewCatalog(crds ...*apiextensionsv1.CustomResourceDefinition) *Catalog {
	return NewClusterCatalog(APIServer{}, crds...)
}

// NewClusterCatalog is NewCatalog with the built-in kinds as one API server has them.
func NewClusterCatalog(server APIServer, crds ...*apiextensionsv1.CustomResourceDefinition) *Catalog {
	c := &Catalog{
		crds:         map[GroupKind]*apiextensionsv1.CustomResourceDefinition{},
		cluster:      newClusterSchema(server),
		kinds:        map[kindKey]*Kind{},
		subresources: map[subresourceKey]*Kind{},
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
func (c *Catalog) KindAt(gk GroupKind, podPath fieldpath.Path) *Kind {
	return c.kindAt(gk, podPath, true)
}

// KindInRequest is KindAt for a kind or a path that only a request names. The catalog
// does not keep what it makes for those, or requests could make it grow without end.
func (c *Catalog) KindInRequest(gk GroupKind, podPath fieldpath.Path) *Kind {
	return c.kindAt(gk, podPath, isBuiltin(gk))
}

func (c *Catalog) kindAt(gk GroupKind, podPath fieldpath.Path, keep bool) *Kind {
	builtin := isBuiltin(gk)
	if podPath == nil || builtin {
		podPath = usualTemplatePath
	}
	key := kindKey{gk, podPath.ID()}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if kind := c.kinds[key]; kind != nil {
		return kind
	}
	var kind *Kind
	if builtin {
		kind = c.cluster.builtinKind(gk)
	} else {
		kind = customKind(gk, c.crds[gk], podPath, c.cluster.customPodTemplate)
	}
	for i := range kind.Versions {
		kind.Versions[i].ClusterMinor = c.cluster.Minor
	}
	kind.Frozen = frozenFields(gk, c.cluster.Minor)
	slices.SortFunc(kind.Versions, preferredFirst)
	if keep {
		c.kinds[key] = kind
	}
	return kind
}

// preferredFirst orders versions as Kubernetes does: v2, v1, v1beta1, v1alpha1.
func preferredFirst(a, b Version) int {
	return version.CompareKubeAwareVersionStrings(b.Name, a.Name)
}
