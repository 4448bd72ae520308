package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// subresourceSets returns a Set for each subresource that some of the rules are for.
// It has the other rules too, so that a trace can say why they did not match.
func subresourceSets(catalog *kubeschema.Catalog, rules []*Rule) map[kubeschema.Subresource]*Set {
	sets := map[kubeschema.Subresource]*Set{}
	withEphemeral := slices.Clone(rules)
	for i, r := range rules {
		if derived := r.forEphemeralContainers(catalog); derived != nil {
			withEphemeral[i] = derived
		}
	}
	for _, r := range withEphemeral {
		if r.Subresource != "" && sets[r.Subresource] == nil {
			sets[r.Subresource] = newIndexedSet(catalog, withEphemeral, r.Subresource)
		}
	}
	return sets
}

// ForSubresource returns the set that answers requests to a subresource, or nil if no rule is for it.
func (s *Set) ForSubresource(subresource kubeschema.Subresource) *Set {
	return s.subresources[subresource]
}

// EphemeralForm returns one of the set's rules as it runs on a new ephemeral container, or nil if it does not.
func (s *Set) EphemeralForm(r *Rule) *Rule {
	set := s.subresources[kubeschema.EphemeralSubresource]
	if set == nil || set.byName[r.Name] == nil || set.byName[r.Name].Subresource != kubeschema.EphemeralSubresource {
		return nil
	}
	return set.byName[r.Name]
}

// SubresourceRules returns the rules for subresources, each with Kinds and Match as they are there.
func (s *Set) SubresourceRules() []*Rule {
	var rules []*Rule
	for subresource, set := range s.subresources {
		for _, r := range set.rules {
			if r.Subresource == subresource {
				rules = append(rules, r)
			}
		}
	}
	slices.SortFunc(rules, RunOrder)
	return rules
}

// ObjectRules returns the Rules that are not for a subresource alone.
func (s *Set) ObjectRules() []*Rule {
	return slices.DeleteFunc(slices.Clone(s.rules), func(r *Rule) bool { return r.Subresource != "" })
}
