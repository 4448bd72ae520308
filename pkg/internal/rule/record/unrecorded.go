package record

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// maxGuesses bounds the work for a template that has simply changed.
const maxGuesses = 8

// withoutUnrecorded returns oldOwn without the edits that are in no record: an earlier release made
// them, or they did not fit. They are known by being those that today's rules make, unless some
// manager sent those values. So the same manifest is no change for such an object either.
func (p *part) withoutUnrecorded(f forms, today []Edit) *jsontree.Node {
	edits := p.within(today)
	if edits == nil || p.isTemplate() && (p.isLeftAlone || p.t.Same(f.own, f.oldOwn)) {
		return f.oldOwn
	}
	sent := p.manifestsIn(p.history.OldObject, metav1.ManagedFieldsOperationApply, metav1.ManagedFieldsOperationUpdate)
	// These edits are the rules' own, and no forger's, so they do not count against the records' visits.
	u := undoer{finder: &finder{}, t: p.t, manifests: sent}
	without, _ := u.undo(f.oldOwn, edits)
	if !p.isTemplate() || p.t.Same(f.own, without) {
		return without
	}

	// A rule that rewrites another's work may be newer than the object.
	for _, end := range rewrites(edits) {
		if withoutOlder, _ := u.undo(f.oldOwn, edits[:end]); p.t.Same(f.own, withoutOlder) {
			return withoutOlder
		}
	}
	if p.kind.Builtin && !p.kind.Frozen.Covers(p.path) {
		return f.oldOwn // The template changes, and the guesses are of no use.
	}
	return without
}

// rewrites returns the indexes at which the first few rules that edit an earlier edit begin.
func rewrites(edits []Edit) []int {
	var starts []int
	var earlier fieldpath.Index[struct{}]
	start := 0
	for i, edit := range edits {
		if edit.Author != edits[start].Author {
			for _, done := range edits[start:i] {
				earlier.Add(done.Path, struct{}{})
			}
			start = i
		}
		if edit.Was != nil && len(earlier.Overlapping(edit.Path)) > 0 && !slices.Contains(starts, start) {
			starts = append(starts, start)
		}
		if len(starts) == maxGuesses {
			break
		}
	}
	return starts
}
