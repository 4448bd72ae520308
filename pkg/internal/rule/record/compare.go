package record

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// isUpToDate reports whether the request's record says what a new one would, if perhaps in other
// words. A second call can find the object in another shape, and is not to patch it for that.
func (p *part) isUpToDate(holder *jsontree.Node, record Record) bool {
	return p.isAccurate && jsontree.Equal(holder, p.object) && record.Kind == p.record.Kind &&
		record.authors().Equal(p.record.authors())
}

// isReorderingOf reports whether two records have the same edits, in orders that make no difference.
// The edits that a guard keeps come before those that are made again, and kubectl diff would show that.
func (r Record) isReorderingOf(other Record) bool {
	if r.Kind != other.Kind || len(r.Edits) != len(other.Edits) || !r.authors().Equal(other.authors()) {
		return false
	}
	return r.sorted().Encode(MaxSize) == other.sorted().Encode(MaxSize)
}

// sorted puts a record's edits in the order of their rules' names, unless two rules have edited the same place.
func (r Record) sorted() Record {
	var authors fieldpath.Index[Author]
	for _, edit := range r.Edits {
		if slices.ContainsFunc(authors.Overlapping(edit.Path), func(author Author) bool { return author != edit.Author }) {
			return r
		}
		authors.Add(edit.Path, edit.Author)
	}
	r.Edits = slices.Clone(r.Edits)
	slices.SortStableFunc(r.Edits, func(a, b Edit) int { return strings.Compare(a.Rule, b.Rule) })
	return r
}

func (r Record) authors() sets.Set[Author] {
	authors := sets.New(r.Unlisted...)
	for _, edit := range r.Edits {
		authors.Insert(edit.Author)
	}
	return authors
}
