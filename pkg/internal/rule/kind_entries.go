package rule

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// kindEntry is one entry of match.kinds or match.excludeKinds. It has either kinds or a wildcard.
type kindEntry struct {
	at       jsontree.Pointer
	text     string
	kinds    []kubeschema.GroupKind
	wildcard *kubeschema.Wildcard
}

// namesOneKind is false for a wildcard and for Workloads. Only those can have kinds taken from them.
func (e kindEntry) namesOneKind() bool { return len(e.kinds) == 1 }

// spans reports whether a kind is among the entry's, or in its groups.
func (e kindEntry) spans(gk kubeschema.GroupKind) bool {
	return slices.Contains(e.kinds, gk) || e.wildcard != nil && e.wildcard.Spans(gk.Group)
}

// overlaps reports whether two entries span some kind in common.
func (e kindEntry) overlaps(other kindEntry) bool {
	if e.wildcard != nil && other.wildcard != nil {
		return e.wildcard.Spans(other.wildcard.Group) || other.wildcard.Spans(e.wildcard.Group)
	}
	return slices.ContainsFunc(e.kinds, other.spans) || slices.ContainsFunc(other.kinds, e.spans)
}

// kindEntries returns the entries of one field that are valid, and reports the others.
func (c *checker) kindEntries(field string, names []string) []kindEntry {
	var entries []kindEntry
	for i, name := range names {
		entry := kindEntry{at: itemsOf(atMatch, field)(i), text: name}
		var err error
		if kubeschema.IsWildcard(name) {
			entry.wildcard = new(kubeschema.Wildcard)
			*entry.wildcard, err = kubeschema.ParseWildcard(name)
		} else {
			entry.kinds, err = kubeschema.ParseKinds(name)
		}
		c.report(entry.at, err)
		if err == nil {
			entries = append(entries, entry)
		}
	}
	return entries
}

// matchedKinds returns the kinds that a rule names and is to run on, and its wildcards, each once.
func (c *checker) matchedKinds(match v1alpha1.Match) (named []kubeschema.GroupKind, wildcards []kubeschema.Wildcard) {
	included := c.kindEntries("kinds", match.Kinds)
	allAreValid := len(included) == len(match.Kinds)
	for _, exclusion := range c.kindEntries("excludeKinds", match.ExcludeKinds) {
		if allAreValid {
			c.checkExclusion(exclusion, included)
		}
	}
	excluded := excludedKinds(match)
	for _, entry := range included {
		switch {
		case entry.namesOneKind():
			named = append(named, entry.kinds...)
		case entry.wildcard == nil:
			left := slices.DeleteFunc(slices.Clone(entry.kinds), excluded.Has)
			if len(left) == 0 {
				c.reportf(entry.at, "match.excludeKinds leaves nothing of %s", entry.text)
			}
			named = append(named, left...)
		case slices.Contains(excluded.Groups, entry.wildcard.Group):
			c.reportf(entry.at, "match.excludeKinds leaves nothing of %s", entry.text)
		case kubeschema.GroupMustBeNamed(entry.wildcard.Group):
			c.reportf(entry.at, "a wildcard stands for no kind of %s; name each one that the rule is for", entry.wildcard.Group)
		case !slices.Contains(wildcards, *entry.wildcard):
			wildcards = append(wildcards, *entry.wildcard)
		}
	}
	return named, wildcards
}

// checkExclusion refuses an entry of excludeKinds that cannot do what it seems to. One
// that repeats what no wildcard stands for anyway, such as Event, does no harm.
func (c *checker) checkExclusion(exclusion kindEntry, included []kindEntry) {
	namesTheSame := func(entry kindEntry) bool { return entry.namesOneKind() && slices.Equal(entry.kinds, exclusion.kinds) }
	losesKinds := func(entry kindEntry) bool { return !entry.namesOneKind() && entry.overlaps(exclusion) }
	switch {
	case exclusion.wildcard != nil && exclusion.wildcard.Group == kubeschema.AnyName:
		c.reportf(exclusion.at, `this would exclude every kind; write a kind, Workloads, or a group such as "apps/*"`)
	case slices.ContainsFunc(included, namesTheSame):
		c.reportf(exclusion.at, "%s is in match.kinds too; remove one of the two", exclusion.text)
	case !slices.ContainsFunc(included, losesKinds):
		c.reportf(exclusion.at, "this excludes nothing: match.kinds has no wildcard, and no Workloads, that stands for %s", exclusion.text)
	}
}

// excludedKinds passes over the entries that are not valid, which matchedKinds reports.
func excludedKinds(match v1alpha1.Match) KindList {
	var list KindList
	for _, name := range match.ExcludeKinds {
		if wildcard, err := kubeschema.ParseWildcard(name); err == nil && wildcard.Group != kubeschema.AnyName {
			list.Groups = append(list.Groups, wildcard.Group)
		}
		kinds, _ := kubeschema.ParseKinds(name)
		list.Kinds = append(list.Kinds, kinds...)
	}
	return list
}
