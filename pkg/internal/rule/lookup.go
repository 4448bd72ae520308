package rule

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Lookup is a variable that reads one object of the cluster.
type Lookup struct {
	Variable string
	// At is the lookup's place in the Mutation.
	At jsontree.Pointer
	// Kind is read in its preferred version.
	Kind *kubeschema.Kind
	// Namespace is empty for the request's own, and for a cluster-scoped kind.
	Namespace string
	// Name is empty if an expression computes it.
	Name     string
	Optional bool
	// Reads are the parts of the object on which the rule can depend. An empty path is the
	// whole object. With no path at all, it matters only whether the object exists.
	Reads []fieldpath.Path
}
