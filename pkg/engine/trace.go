package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// attribute says which rules the net change, and what the guards held, came from.
func (c *call) attribute(outcome guarded) map[*run]*RuleTrace {
	if len(c.changes) == 0 {
		return nil
	}
	t := c.objectType()
	net := merge.Changes(t, c.sent, outcome.kept)
	if len(c.changes) == 1 {
		return map[*run]*RuleTrace{c.changes[0].run: newTrace(net, outcome.held)}
	}
	var kept, held pathTree
	for _, path := range net {
		kept.add(heldEdit{path: path})
	}
	for _, edit := range outcome.held {
		held.add(edit)
	}
	traces := map[*run]*RuleTrace{}
	for r, paths := range c.pathsByRule(t) {
		var ownKept []fieldpath.Path
		var ownHeld []heldEdit
		for _, path := range paths {
			if kept.overlap(path) != nil {
				ownKept = append(ownKept, path)
			}
			ownHeld = append(ownHeld, held.overlap(path)...)
		}
		traces[r] = newTrace(ownKept, ownHeld)
	}
	return traces
}

func (c *call) pathsByRule(t *schema.Type) map[*run][]fieldpath.Path {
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

// pathTree finds the edits that lie on, above or below a path.
type pathTree struct {
	// within has the edits at this place and below it; here is the one at it, if any.
	within []heldEdit
	here   *heldEdit
	below  map[string]*pathTree
}

func (t *pathTree) add(edit heldEdit) {
	for _, segment := range edit.path {
		key := segment.String()
		if t.below == nil {
			t.below = map[string]*pathTree{}
		}
		if t.below[key] == nil {
			t.below[key] = &pathTree{}
		}
		t = t.below[key]
		t.within = append(t.within, edit)
	}
	t.here = &edit
}

// overlap returns the part that path shares with each edit.
func (t *pathTree) overlap(path fieldpath.Path) []heldEdit {
	for _, segment := range path {
		if t = t.below[segment.String()]; t == nil {
			return nil
		}
		if t.here != nil {
			return []heldEdit{{t.here.guard, path}}
		}
	}
	return slices.Clip(t.within)
}
