package record

import (
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Baseline is the write with no new edit and none taken out: the request's object with the
// stored edits, wherever the user has not changed their own value. A guard falls back on it.
type Baseline struct {
	Object *jsontree.Node
	// Unchanged has those of Object's templates that the user has left as they were.
	Unchanged sets.Set[*jsontree.Node]
}

// Baseline takes what today's rules make of the object, and their edits.
func (h *History) Baseline(mutated *jsontree.Node, today []Edit) Baseline {
	if h.OldObject == nil {
		return Baseline{Object: h.Bare}
	}
	all := forms{object: h.Bare, own: h.own, oldObject: h.PairedOldBare, oldOwn: h.oldOwn}
	if h.OldBare == h.OldObject {
		all.mutated = mutated
	}
	edits := h.byPart(today)
	all.oldOwn = h.edit(all.oldOwn, func(p *part, oldOwn *jsontree.Node) *jsontree.Node {
		if p.oldObject == nil {
			return oldOwn
		}
		return p.withoutUnrecorded(p.forms(oldOwn), edits[p.index])
	})

	var baseline Baseline
	oldOwn := h.templates.In(all.oldOwn)
	restored := all.withStoredEdits(h.rest().t, h.rest().t.Same)
	baseline.Object = h.templates.Edit(restored, func(i int, template *jsontree.Node) *jsontree.Node {
		p := h.parts[i]
		if p.isLeftAlone || p.oldObject == nil {
			return template
		}
		stored := p.asStored(p.forms(oldOwn[i]), template)
		if stored == nil {
			return template
		}
		if baseline.Unchanged == nil {
			baseline.Unchanged = sets.New[*jsontree.Node]()
		}
		baseline.Unchanged.Insert(stored)
		return stored
	})
	return baseline
}

func (p *part) forms(oldOwn *jsontree.Node) forms {
	return forms{object: p.object, own: p.own, oldObject: p.oldObject, oldOwn: oldOwn}
}

// asStored returns the template that restarts nothing, or nil if the user has changed theirs.
// restored is the request's template with the stored edits.
func (p *part) asStored(template forms, restored *jsontree.Node) *jsontree.Node {
	if p.t.Same(template.own, template.oldOwn) {
		if p.t.Same(restored, template.oldObject) {
			return restored // Its patch is the smallest.
		}
		return template.oldObject
	}
	if p.kind.Builtin {
		return nil
	}
	if p.path.HasItems() && p.t.Same(restored, template.oldObject) {
		// The user has only taken over values of ours. An apply to an atomic
		// list shows no more of that than a template which has some of our edits.
		return restored
	}
	// What the template lacks stays out. If no webhook fills it in after all, the user's change is not lost.
	c := comparison{isFilledIn: p.filledInLater()}
	if !c.onlyLacks(nil, p.t, template) {
		return nil
	}
	return merge.RemoveAll(p.t, template.oldObject, c.lacking)
}

// filledInLater returns a test of whether a later webhook wrote what the stored template has at a path.
func (p *part) filledInLater() func(fieldpath.Path) bool {
	if p.kind.IsKnative() {
		// Its containers are one atomic list, so the managers' fields tell nothing of them.
		return func(path fieldpath.Path) bool { return kubeschema.KnativeFillsIn(path.MapKeys()) }
	}
	if p.isInListOwnedWhole() {
		return func(fieldpath.Path) bool { return false }
	}
	sent := p.manifestsIn(p.history.oldSent())
	return func(path fieldpath.Path) bool { return len(sent) == 0 || sent.lack(&finder{}, p.t, path) }
}

// isInListOwnedWhole reports whether a manager owns, as one value, a list that the stored template is in.
func (p *part) isInListOwnedWhole() bool {
	return slices.ContainsFunc(p.history.oldSent(), func(holders []*jsontree.Node) bool {
		if holders[p.index] != nil {
			return false
		}
		rest := p.history.rest()
		t, fields := rest.t, holders[rest.index]
		for _, segment := range p.path {
			if segment.Items() && fields == ownedWhole {
				return true
			}
			t, fields = p.history.finder.child(t, fields, segment)
		}
		return false
	})
}
