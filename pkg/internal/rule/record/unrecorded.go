package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// maxGuesses bounds the work for a template that has simply changed.
const maxGuesses = 8

// withoutUnrecorded returns oldOwn without the edits that are in no record: an earlier release made
// them, or they did not fit. They are known by being those that today's rules make, unless some
// manager sent those values. So the same manifest is no change for such an object either.
func (p *part) withoutUnrecorded(f forms, edits []Edit) *jsontree.Node {
	if edits == nil || p.isTemplate() && (p.isLeftAlone || p.t.Same(f.own, f.oldOwn)) {
		return f.oldOwn
	}
	if p.isTemplate() {
		if older := p.unrecordedAmong(f, edits); older != nil {
			edits = older
		} else if p.kind.Builtin && !p.isFrozen() {
			return f.oldOwn // The template changes in any case.
		}
	}
	sent := p.manifestsIn(p.history.oldSent())
	// These edits are the rules' own, and no forger's, so they do not count against the records' visits.
	without, _ := undoer{finder: &finder{}, t: p.t, manifests: sent}.undo(f.oldOwn, edits)
	return without
}

// unrecordedAmong returns the edits that would explain all the difference between two templates, or nil.
// They may be only the first of today's, since a rule that rewrites another's work may be newer than the object.
func (p *part) unrecordedAmong(f forms, edits []Edit) []Edit {
	u := undoer{finder: &finder{}, t: p.t}
	for _, end := range slices.Insert(rewrites(edits), 0, len(edits)) {
		if without, _ := u.undo(f.oldOwn, edits[:end]); p.t.Same(f.own, without) {
			return edits[:end]
		}
	}
	return nil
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
