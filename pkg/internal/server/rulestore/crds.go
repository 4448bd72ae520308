package rulestore

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// CRDMetadata returns an empty object of the kind that the cache holds in place of a CRD.
func CRDMetadata() *metav1.PartialObjectMetadata {
	return metadataOf(apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"))
}

// crdSet holds CRDs by the kind that they define.
type crdSet map[kubeschema.GroupKind]*apiextensionsv1.CustomResourceDefinition

func (s crdSet) catalog(server kubeschema.APIServer) *kubeschema.Catalog {
	return kubeschema.NewClusterCatalog(server, slices.Collect(maps.Values(s))...)
}

// crdFinder fetches the CRDs of some kinds. A cluster's CRDs can run to
// hundreds of megabytes, so the cache has only their names.
type crdFinder struct {
	cache, live client.Reader

	mu sync.Mutex
	// kinds remembers what each CRD that was fetched defines, which never changes.
	kinds map[types.UID]string
}

// find returns the CRDs that exist for kinds. It reuses those in known that are current.
func (f *crdFinder) find(ctx context.Context, kinds []kubeschema.GroupKind, known crdSet) (crdSet, error) {
	list := &metav1.PartialObjectMetadataList{TypeMeta: CRDMetadata().TypeMeta}
	if err := f.cache.List(ctx, list, client.UnsafeDisableDeepCopy); err != nil {
		return nil, err
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forgetAllBut(list.Items)
	found := crdSet{}
	for kind := range sets.New(kinds...) {
		crd, err := f.findOne(ctx, kind, candidates(list.Items, kind), known[kind])
		if err != nil {
			return nil, err
		}
		if crd != nil {
			found[kind] = crd
		}
	}
	return found, nil
}

func (f *crdFinder) forgetAllBut(crds []metav1.PartialObjectMetadata) {
	kept := map[types.UID]string{}
	for _, crd := range crds {
		if kind, ok := f.kinds[crd.UID]; ok {
			kept[crd.UID] = kind
		}
	}
	f.kinds = kept
}

// findOne returns nil if none of the candidates defines the kind.
func (f *crdFinder) findOne(ctx context.Context, kind kubeschema.GroupKind, candidates []metav1.PartialObjectMetadata,
	known *apiextensionsv1.CustomResourceDefinition,
) (*apiextensionsv1.CustomResourceDefinition, error) {
	for _, candidate := range candidates {
		if known != nil && known.UID == candidate.UID && known.Generation >= candidate.Generation {
			return known, nil
		}
		if defined, ok := f.kinds[candidate.UID]; ok && defined != kind.Kind {
			continue
		}
		crd := &apiextensionsv1.CustomResourceDefinition{}
		err := f.live.Get(ctx, client.ObjectKey{Name: candidate.Name}, crd)
		if apierrors.IsNotFound(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		f.kinds[crd.UID] = crd.Spec.Names.Kind
		if crd.Spec.Names.Kind == kind.Kind {
			// These can be as large as the schema, and nothing reads them.
			crd.Annotations = nil
			crd.ManagedFields = nil
			return crd, nil
		}
	}
	return nil, nil
}

// candidates returns the CRDs of a kind's group, the likeliest first. A CRD is
// named plural.group, and a plural nearly always begins as its kind does.
func candidates(crds []metav1.PartialObjectMetadata, kind kubeschema.GroupKind) []metav1.PartialObjectMetadata {
	var group []metav1.PartialObjectMetadata
	for _, crd := range crds {
		_, groupName, _ := strings.Cut(crd.Name, ".")
		if groupName == kind.Group {
			group = append(group, crd)
		}
	}
	stem := strings.TrimSuffix(strings.ToLower(kind.Kind), "y")
	unlikelihood := func(name string) int {
		if strings.HasPrefix(name, stem) {
			return len(name)
		}
		return math.MaxInt
	}
	slices.SortFunc(group, func(a, b metav1.PartialObjectMetadata) int {
		return cmp.Or(cmp.Compare(unlikelihood(a.Name), unlikelihood(b.Name)), cmp.Compare(a.Name, b.Name))
	})
	return group
}
