package derive

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// group is the objects that the same rule is for.
type group struct {
	// pair is the first of them.
	*pair
	// match is empty if they are all the objects of their kind.
	match v1alpha1.Match
}

func (g group) isByName() bool { return g.match.Names != nil }

// groupsOf leaves out the objects that have not changed.
func groupsOf(pairs []*pair, byName bool) []group {
	ofKind := map[kubeschema.GroupKind][]*pair{}
	for _, p := range pairs {
		ofKind[p.kind.GroupKind] = append(ofKind[p.kind.GroupKind], p)
	}
	var groups []group
	for _, p := range pairs {
		if p.edits == nil {
			continue
		}
		peers := ofKind[p.kind.GroupKind]
		if !byName && !slices.ContainsFunc(peers, p.differsInEdits) {
			if p == peers[0] {
				groups = append(groups, group{pair: p})
			}
			continue
		}
		g := group{pair: p, match: v1alpha1.Match{Names: []string{p.name()}}}
		if slices.ContainsFunc(peers, func(other *pair) bool { return other != p && other.name() == p.name() }) {
			g.match.Namespaces = []string{cmp.Or(p.namespace(), metav1.NamespaceDefault)}
		}
		groups = append(groups, g)
	}
	return groups
}

func (p *pair) differsInEdits(other *pair) bool {
	return !slices.EqualFunc(p.edits, other.edits, func(a, b edit) bool { return a.id() == b.id() })
}
