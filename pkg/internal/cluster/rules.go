package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Mutations returns the rules that are stored in the cluster.
func (c *Client) Mutations(ctx context.Context) ([]rule.Definition, error) {
	resource, err := c.ResourceOf(v1alpha1.GroupVersion.WithKind("Mutation").GroupKind(), v1alpha1.GroupVersion.Version)
	if meta.IsNoMatchError(err) {
		return nil, errors.New("the cluster has no Mutation CRD; give --rules or --preset")
	} else if err != nil {
		return nil, err
	}
	var definitions []rule.Definition
	for object, err := range c.List(ctx, resource, Query{PageSize: DefaultPageSize}) {
		if err != nil {
			return nil, fmt.Errorf("read the cluster's Mutations: %w", err)
		}
		definitions = append(definitions, rule.FromStored(kubeschema.Name(object), object.Get("spec").JSON()))
	}
	return definitions, nil
}

// APIServer returns what the cluster says about some kinds. The result can be used even if there is an error.
func (c *Client) APIServer(ctx context.Context, kinds ...kubeschema.GroupKind) (kubeschema.APIServer, error) {
	return discovery.NewReader(c.rest).Read(ctx, kinds)
}

// CRDs returns the definitions of those kinds that are custom, that the cluster
// has, and that the user may read.
func (c *Client) CRDs(ctx context.Context, kinds ...kubeschema.GroupKind) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	var crds []*apiextensionsv1.CustomResourceDefinition
	catalog := kubeschema.NewCatalog()
	for gk := range sets.New(kinds...) {
		kind := catalog.Kind(gk)
		if kind.Builtin {
			continue
		}
		crd, err := c.crd(ctx, kind)
		if err == nil {
			crds = append(crds, crd)
		} else if !meta.IsNoMatchError(err) && !apierrors.IsNotFound(err) && !apierrors.IsForbidden(err) {
			return nil, fmt.Errorf("read the CRD of %s: %w", kind, err)
		}
	}
	return crds, nil
}

var crdResource = Resource{
	GroupVersionKind: apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"),
	Plural:           "customresourcedefinitions",
}

func (c *Client) crd(ctx context.Context, kind *kubeschema.Kind) (*apiextensionsv1.CustomResourceDefinition, error) {
	resource, err := c.ResourceOf(kind.GroupKind)
	if err != nil {
		return nil, err
	}
	object, err := c.get(ctx, Reference{Resource: crdResource, Name: resource.Plural + "." + resource.Group})
	if err != nil {
		return nil, err
	}
	crd := &apiextensionsv1.CustomResourceDefinition{}
	return crd, json.Unmarshal(object.JSON(), crd)
}

// KindsOf returns the kinds that rules match, each once and in order of name.
func KindsOf(rules *rule.Set) (kinds []*kubeschema.Kind) {
	for _, r := range rules.Rules() {
		kinds = append(kinds, r.Kinds...)
	}
	slices.SortFunc(kinds, func(a, b *kubeschema.Kind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
	})
	return slices.CompactFunc(kinds, func(a, b *kubeschema.Kind) bool { return a.GroupKind == b.GroupKind })
}
