package rule

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Set is rules with distinct names, in the order that they run. It never changes.
type Set struct {
	rules  []*Rule
	byKind map[schema.GroupKind]*bucket
}

// bucket indexes one kind's rules, so that those for other namespaces cost nothing.
type bucket struct {
	all []*Rule
	// named has the rules that list their namespaces, and unnamed the others.
	named   map[string][]*Rule
	unnamed []*Rule
}

func runOrder(a, b *Rule) int {
	return cmp.Or(cmp.Compare(a.Spec.Order, b.Spec.Order), cmp.Compare(a.Name, b.Name))
}

// NewSet orders and indexes rules. Its error is Problems.
func NewSet(rules ...*Rule) (*Set, error) {
	definitions := make([]Definition, len(rules))
	for i, r := range rules {
		definitions[i] = r.Definition
	}
	if problems := duplicates(definitions); problems != nil {
		return nil, problems
	}
	s := &Set{rules: slices.SortedFunc(slices.Values(rules), runOrder), byKind: map[schema.GroupKind]*bucket{}}
	for _, r := range s.rules {
		for _, kind := range r.Kinds {
			if s.byKind[kind.GroupKind] == nil {
				s.byKind[kind.GroupKind] = &bucket{named: map[string][]*Rule{}}
			}
			s.byKind[kind.GroupKind].add(r)
		}
	}
	return s, nil
}

func duplicates(definitions []Definition) (problems Problems) {
	first := map[string]Definition{}
	for _, d := range definitions {
		if other, taken := first[d.Name()]; taken && d.Name() != "" {
			message := fmt.Sprintf("duplicate name: it is also used by %s", other.origin())
			problems = append(problems, d.Problem(jsontree.Pointer{"metadata", "name"}, message))
		} else {
			first[d.Name()] = d
		}
	}
	return problems
}

func (b *bucket) add(r *Rule) {
	b.all = append(b.all, r)
	if !r.Match.Namespaces.Literal() {
		b.unnamed = append(b.unnamed, r)
		return
	}
	for _, namespace := range r.Match.Namespaces {
		b.named[namespace] = slices.Compact(append(b.named[namespace], r))
	}
}

// Rules returns the rules in the order that they run. The caller must not change them.
func (s *Set) Rules() []*Rule { return s.rules }

// Candidates returns, in order, the rules that can match a kind in a namespace,
// which is "" for a cluster-scoped object. The caller must not change them.
func (s *Set) Candidates(gk schema.GroupKind, namespace string) []*Rule {
	switch b := s.byKind[gk]; {
	case b == nil:
		return nil
	case namespace == "":
		return b.all
	case b.named[namespace] == nil:
		return b.unnamed
	default:
		rules := slices.Concat(b.unnamed, b.named[namespace])
		slices.SortFunc(rules, runOrder)
		return rules
	}
}
