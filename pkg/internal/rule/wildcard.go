package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// KindList is what the entries of match.excludeKinds stand for.
type KindList struct {
	Groups []string
	Kinds  []kubeschema.GroupKind
}

// Has reports whether the list has a kind, or its whole group.
func (l KindList) Has(gk kubeschema.GroupKind) bool {
	return slices.Contains(l.Groups, gk.Group) || slices.Contains(l.Kinds, gk)
}

// HasWildcard reports whether match.kinds has * or a group/*.
func (r *Rule) HasWildcard() bool { return len(r.standIns) > 0 }

// standInFor returns the stand-in of the first wildcard that stands for a kind, or nil.
func (r *Rule) standInFor(gk kubeschema.GroupKind) *kubeschema.Kind {
	for _, standIn := range r.standIns {
		if wildcardOf(standIn).StandsFor(gk) && !r.ExcludedKinds.Has(gk) {
			return standIn
		}
	}
	return nil
}

func wildcardOf(standIn *kubeschema.Kind) kubeschema.Wildcard {
	return kubeschema.Wildcard{Group: standIn.Group}
}

// SpansGroup reports whether a wildcard of the rule may stand for some kind of a group.
func (r *Rule) SpansGroup(group string) bool {
	if kubeschema.GroupMustBeNamed(group) || slices.Contains(r.ExcludedKinds.Groups, group) {
		return false
	}
	return slices.ContainsFunc(r.standIns, func(standIn *kubeschema.Kind) bool { return wildcardOf(standIn).Spans(group) })
}

// ChoosesNamespaces reports whether the rule says which namespaces it is for. Its wildcards then
// stand for no object outside them, or a rule for one team would label every ClusterRole.
func (m Match) ChoosesNamespaces() bool { return len(m.Namespaces) > 0 || m.NamespaceSelector != nil }

// For returns the plan of a wildcard as it applies to one version of a real kind. The steps
// stay as they are, since metadata is the same in every kind. The guards, the
// checks and the record go by Kind and Version, and so treat the kind as if the rule named it.
func (p *Plan) For(kind *kubeschema.Kind, version string) *Plan {
	bound := *p
	bound.Kind = kind
	bound.Version = kind.Version(version)
	return &bound
}
