package engine

import (
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// attribute returns a trace for each rule that made an edit: which of its edits are
// in the result, and which were held back. An edit that another rule undid is in neither.
func (c *call) attribute(result guarded) map[*candidate]*RuleTrace {
	traces := map[*candidate]*RuleTrace{}
	if len(c.changes) == 0 {
		return traces
	}
	t := c.objectType()
	net := merge.Changes(t, c.bare(), result.kept)
	if len(c.changes) == 1 && !c.hasRecord {
		traces[c.changes[0].rule] = newTrace(net, result.held)
		return traces
	}
	var kept fieldpath.Index[struct{}]
	var held fieldpath.Index[heldEdit]
	for _, path := range net {
		kept.Add(path, struct{}{})
	}
	for _, edit := range result.held {
		held.Add(edit.path, edit)
	}
	for r, paths := range c.pathsByRule(t) {
		var ownKept []fieldpath.Path
		var ownHeld []heldEdit
		for _, path := range paths {
			if len(kept.Overlapping(path)) > 0 {
				ownKept = append(ownKept, path)
			}
			ownHeld = append(ownHeld, within(path, &held)...)
		}
		if result.held != nil {
			ownHeld = append(ownHeld, c.heldUnderFormerIdentity(r, paths, &held)...)
		}
		traces[r] = newTrace(ownKept, ownHeld)
	}
	return traces
}

func (c *call) pathsByRule(t *kubeschema.Type) map[*candidate][]fieldpath.Path {
	paths := map[*candidate][]fieldpath.Path{}
	for _, ch := range c.changes {
		paths[ch.rule] = append(paths[ch.rule], merge.Changes(t, ch.before, ch.after)...)
	}
	return paths
}

// heldUnderFormerIdentity returns the rule's held edits that none of its own paths overlap. A
// rule that changes a toleration's effect has a path with the new effect. But a Pod cannot lose
// a toleration, so the guard puts the stored one back, and that path has the old effect.
func (c *call) heldUnderFormerIdentity(r *candidate, paths []fieldpath.Path, held *fieldpath.Index[heldEdit]) []heldEdit {
	var own fieldpath.Index[struct{}]
	for _, path := range paths {
		own.Add(path, struct{}{})
	}
	var edits []heldEdit
	for _, ch := range c.changes {
		if ch.rule != r {
			continue
		}
		// A diff that runs backwards names each list item as it was before the change.
		for _, formerPath := range merge.Changes(c.objectType(), ch.after, ch.before) {
			for _, edit := range held.Overlapping(formerPath) {
				if len(own.Overlapping(edit.path)) == 0 {
					edits = append(edits, edit)
				}
			}
		}
	}
	return edits
}

// newTrace lists each path once, though a rule may write it in every pass.
func newTrace(paths []fieldpath.Path, held []heldEdit) *RuleTrace {
	trace := &RuleTrace{}
	seenHolds := sets.New[Hold]()
	for _, edit := range held {
		if hold := (Hold{Guard: edit.guard, Path: edit.path.String()}); !seenHolds.Has(hold) {
			seenHolds.Insert(hold)
			trace.Held = append(trace.Held, hold)
		}
	}
	seenPaths := sets.New[string]()
	for _, path := range paths {
		if text := path.String(); !seenPaths.Has(text) {
			seenPaths.Insert(text)
			trace.Paths = append(trace.Paths, text)
		}
	}
	switch {
	case len(trace.Paths) > 0:
		trace.Outcome = Applied
	case len(trace.Held) > 0:
		trace.Outcome = Guarded
	default:
		trace.Outcome = Unchanged
	}
	return trace
}

// within returns the held edits that overlap a rule's own edit at path. Where a guard
// held more than the rule wrote, such as a whole new parent, only the rule's part is named.
func within(path fieldpath.Path, held *fieldpath.Index[heldEdit]) []heldEdit {
	overlapping := held.Overlapping(path)
	for i, edit := range overlapping {
		if len(edit.path) < len(path) {
			overlapping[i].path = path
		}
	}
	return overlapping
}
