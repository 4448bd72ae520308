package rule

import (
	"maps"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// index files each rule of one kind under something that a request must have
// for it to match, so that rules for other objects are never tried. A nil index has no rules.
type index struct {
	all []*Rule
	// kinds has the kind as the rules see it, once for each place where they put its pod template.
	kinds []*kubeschema.Kind
	// byNamespacePrefix is keyed by the text before a glob's first *. The empty
	// prefix also has the rules that fit nowhere else.
	byNamespacePrefix   map[string][]*Rule
	byNamespace, byName map[string][]*Rule
	byLabel             map[label][]*Rule
	longestPrefix       int
}

type label struct{ key, value string }

func newIndex() *index {
	return &index{
		byNamespacePrefix: map[string][]*Rule{}, byNamespace: map[string][]*Rule{},
		byName: map[string][]*Rule{}, byLabel: map[label][]*Rule{},
	}
}

func (x *index) add(r *Rule, kind *kubeschema.Kind) {
	x.all = append(x.all, r)
	if !slices.Contains(x.kinds, kind) {
		x.kinds = append(x.kinds, kind)
	}
	switch match := r.Spec.Match; {
	case len(match.Namespaces) > 0:
		for _, pattern := range match.Namespaces {
			if prefix, _, isGlob := strings.Cut(pattern, "*"); isGlob {
				x.byNamespacePrefix[prefix] = append(x.byNamespacePrefix[prefix], r)
				x.longestPrefix = max(x.longestPrefix, len(prefix))
			} else {
				x.byNamespace[pattern] = append(x.byNamespace[pattern], r)
			}
		}
	case r.Match.Names.Literal():
		for _, name := range match.Names {
			x.byName[name] = append(x.byName[name], r)
		}
	case match.ObjectSelector != nil && len(match.ObjectSelector.MatchLabels) > 0:
		key := slices.Min(slices.Collect(maps.Keys(match.ObjectSelector.MatchLabels)))
		needed := label{key, match.ObjectSelector.MatchLabels[key]}
		x.byLabel[needed] = append(x.byLabel[needed], r)
	default:
		x.byNamespacePrefix[""] = append(x.byNamespacePrefix[""], r)
	}
}

// candidates returns, in order, the rules that may match an object. The namespace is "" if it is cluster-scoped.
func (x *index) candidates(namespace string, object *jsontree.Node) []*Rule {
	switch {
	case x == nil:
		return nil
	case namespace == "":
		return x.all
	default:
		return inRunOrder(append(x.forNamespace(namespace), x.forObject(object)...))
	}
}

func (x *index) forNamespace(namespace string) []*Rule {
	rules := slices.Clone(x.byNamespace[namespace])
	for length := range min(len(namespace), x.longestPrefix) + 1 {
		rules = append(rules, x.byNamespacePrefix[namespace[:length]]...)
	}
	return rules
}

func (x *index) forObject(object *jsontree.Node) (rules []*Rule) {
	if x == nil {
		return nil
	}
	if len(x.byName) > 0 {
		rules = slices.Clone(x.byName[kubeschema.Name(object)])
	}
	if len(x.byLabel) > 0 {
		for _, m := range object.Get("metadata", "labels").Members() {
			rules = append(rules, x.byLabel[label{m.Key, m.Value.Text()}]...)
		}
	}
	return rules
}
