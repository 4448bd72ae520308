package registration

import (
	"context"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// resources has the names by which a registration knows kinds. A kind that the
// cluster does not have is in neither map.
type resources struct {
	names map[kubeschema.GroupKind]string
	// unavailable has the kinds whose API could not be asked.
	unavailable map[kubeschema.GroupKind]error
}

// findResources asks the cluster about the kinds that are neither built in nor a CRD's:
// those of aggregated APIs. A name is remembered while a rule uses it, so an API that
// goes down later costs nothing.
func (r *Registrar) findResources(ctx context.Context, set *rule.Set) resources {
	found := resources{names: map[kubeschema.GroupKind]string{}, unavailable: map[kubeschema.GroupKind]error{}}
	unknown := sets.New[kubeschema.GroupKind]()
	for _, compiled := range set.Rules() {
		for _, kind := range compiled.Kinds {
			if kind.Resource == "" {
				unknown.Insert(kind.GroupKind)
			} else {
				found.names[kind.GroupKind] = kind.Resource
			}
		}
	}
	discovered := map[kubeschema.GroupKind]string{}
	for kind := range unknown {
		if name, known := r.discovered[kind]; known {
			discovered[kind] = name
			continue
		}
		resource, err := discovery.FindResource(ctx, r.Discovery, kind)
		if err == nil {
			discovered[kind] = resource.Name
		} else if !meta.IsNoMatchError(err) {
			found.unavailable[kind] = fmt.Errorf("look up %s/%s: %w", kind.Group, kind.Kind, err)
		}
	}
	r.discovered = discovered
	maps.Copy(found.names, discovered)
	return found
}
