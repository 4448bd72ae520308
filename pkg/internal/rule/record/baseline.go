package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Baseline is the write with no new edit and none taken out: the request's object with the
// stored edits, wherever the user has not changed their own value. A guard falls back on it.
type Baseline struct {
	Object *jsontree.Node
	// unchanged has the templates that the user has left as they were.
	unchanged []*part
}

// KeepsTemplate reports whether the write leaves the user's own pod template as it was.
func (b Baseline) KeepsTemplate(kind *kubeschema.Kind) bool {
	return slices.ContainsFunc(b.unchanged, func(p *part) bool { return slices.Equal(p.path, kind.PodPath) })
}

// Baseline takes what today's rules make of the object, and their edits.
func (h *History) Baseline(mutated *jsontree.Node, today []Edit) Baseline {
	if h.OldObject == nil {
		return Baseline{Object: h.Bare}
	}
	all := forms{object: h.Bare, own: h.own, oldObject: h.OldBare, oldOwn: h.oldOwn}
	if h.OldBare == h.OldObject {
		all.mutated = mutated
	}
	for _, p := range h.parts {
		if p.oldObject != nil {
			all.oldOwn = all.oldOwn.Put(p.path, p.withoutUnrecorded(all.get(p.path...), today))
		}
	}
	baseline := Baseline{Object: all.withStoredEdits(h.rest().t, h.rest().t.Same)}
	for _, p := range h.parts {
		if !p.isTemplate() || p.isLeftAlone || p.oldObject == nil {
			continue
		}
		if stored := p.asStored(all.get(p.path...), baseline.Object.Get(p.path...)); stored != nil {
			baseline.Object = baseline.Object.Put(p.path, stored)
			baseline.unchanged = append(baseline.unchanged, p)
		}
	}
	return baseline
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
	sent := p.manifestsIn(p.history.oldSent())
	return func(path fieldpath.Path) bool { return len(sent) == 0 || sent.lack(&finder{}, p.t, path) }
}
