package engine

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// attribute says which rules the net change, and what the guards held, came from.
func (c *call) attribute(outcome guarded) map[*run]*RuleTrace {
	traces := map[*run]*RuleTrace{}
	if len(c.changes) == 0 {
		return traces
	}
	t := c.objectType()
	net := merge.Changes(t, c.sent, outcome.kept)
	if len(c.changes) == 1 {
		traces[c.changes[0].run] = newTrace(net, outcome.held)
		return traces
	}
	var kept fieldpath.Index[struct{}]
	var held fieldpath.Index[heldEdit]
	for _, path := range net {
		kept.Add(path, struct{}{})
	}
	for _, edit := range outcome.held {
		held.Add(edit.path, edit)
	}
	for r, paths := range c.pathsByRule(t) {
		var ownKept []fieldpath.Path
		var ownHeld []heldEdit
		for _, path := range paths {
			if len(kept.Overlapping(path)) > 0 {
				ownKept = append(ownKept, path)
			}
			ownHeld = append(ownHeld, shared(path, held.Overlapping(path))...)
		}
		traces[r] = newTrace(ownKept, ownHeld)
	}
	return traces
}

func (c *call) pathsByRule(t *kubeschema.Type) map[*run][]fieldpath.Path {
	paths := map[*run][]fieldpath.Path{}
	for _, ch := range c.changes {
		paths[ch.run] = append(paths[ch.run], merge.Changes(t, ch.before, ch.after)...)
	}
	return paths
}

// newTrace lists each path once, though a rule may write it in every pass.
func newTrace(paths []fieldpath.Path, held []heldEdit) *RuleTrace {
	trace := &RuleTrace{Outcome: Unchanged}
	seen := map[Hold]bool{}
	first := func(hold Hold) bool {
		defer func() { seen[hold] = true }()
		return !seen[hold]
	}
	for _, edit := range held {
		if hold := (Hold{edit.guard, edit.path.String()}); first(hold) {
			trace.Outcome, trace.Held = Guarded, append(trace.Held, hold)
		}
	}
	for _, path := range paths {
		if text := path.String(); first(Hold{Path: text}) {
			trace.Outcome, trace.Paths = Applied, append(trace.Paths, text)
		}
	}
	return trace
}

// shared returns the part that a rule's edit shares with each held edit that overlaps it.
func shared(path fieldpath.Path, held []heldEdit) []heldEdit {
	for i, edit := range held {
		if len(edit.path) < len(path) {
			held[i].path = path
		}
	}
	return held
}
