package engine

import (
	"errors"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// drafts returns the object before and after each rule that may have undone another's
// edit. The guards need them, to recognise in oldObject what the earlier rule writes.
func (c *call) drafts() []*jsontree.Node {
	var drafts []*jsontree.Node
	for _, ch := range c.changes {
		if ch.undoes {
			drafts = append(drafts, ch.before, ch.after)
		}
	}
	return drafts
}

// draftsFrom runs one more pass, over what the guards kept, and returns the object after
// each rule that edits it. An older rule may find work there which a newer rule, now held
// back, had taken from it. If a rule runs out of time, it returns only that rule.
func (c *call) draftsFrom(kept *jsontree.Node) (drafts []*jsontree.Node, slowRule *candidate) {
	for _, r := range c.candidates {
		if !r.enforced() {
			continue
		}
		trial := r.fresh()
		ch := c.giveTurn(trial, kept)
		if errors.Is(trial.failure, errOutOfTime) {
			return nil, r
		}
		if ch.after != kept {
			drafts = append(drafts, ch.after)
			kept = ch.after
		}
	}
	return drafts, nil
}
