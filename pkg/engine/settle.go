package engine

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// decide settles the rules and guards the result. Each new start has a rule
// more or a rule fewer than the last, so it ends.
func (c *call) decide() (guarded, error) {
	for {
		settled := c.settle()
		if err := c.ctx.Err(); err != nil {
			return guarded{}, err
		}
		if settled == nil {
			continue
		}
		outcome, err := c.guard(settled)
		if err != nil || outcome.parted == nil {
			return outcome, err
		}
		c.blameSelector(outcome.parted)
	}
}

// settle repeats the rules until a pass ends with the object that it began
// with. It returns nil if it must start again: a rule failed whose edits are
// already in, or a new label brought in rules that the index had left out.
func (c *call) settle() *jsontree.Node {
	c.changes = c.changes[:0]
	object := c.sent
	for pass := 1; pass <= rule.MaxPasses; pass++ {
		start := object
		for _, r := range c.runs {
			if r.Audits() || r.failure != nil {
				continue
			}
			edited := c.apply(r, object)
			if c.ctx.Err() != nil || r.failure != nil && slices.ContainsFunc(c.changes, func(ch change) bool { return ch.run == r }) {
				return nil
			}
			if edited == object {
				continue
			}
			if edited.Get("metadata") != object.Get("metadata") && c.enlist(c.rules.Selected(c.kind, edited)) {
				return nil
			}
			c.changes, object = append(c.changes, change{r, pass, object, edited}), edited
		}
		if jsontree.Equal(start, object) {
			return object
		}
	}
	c.blameUnsettled()
	return nil
}

// blameUnsettled fails the rules whose edits in the last pass are new. Rules
// that only overwrite each other make the same edits every time, and are spared.
func (c *call) blameUnsettled() {
	previous := map[*run][]byte{}
	var active, moving []change
	for _, ch := range c.changes {
		if ch.pass < rule.MaxPasses-1 || jsontree.Equal(ch.before, ch.after) {
			continue
		}
		patch := jsontree.EncodePatch(jsontree.Diff(ch.before, ch.after))
		if ch.pass < rule.MaxPasses {
			previous[ch.run] = patch
		} else if active = append(active, ch); !bytes.Equal(patch, previous[ch.run]) {
			moving = append(moving, ch)
		}
	}
	if moving == nil {
		moving = active
	}
	for _, ch := range moving {
		path := merge.Changes(ch.run.plan.Version.Type, ch.before, ch.after)[0]
		ch.run.failure = fmt.Errorf("%s: it does not settle: still changing after %d passes", path, rule.MaxPasses)
	}
}
