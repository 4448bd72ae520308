package engine

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// decide returns a result that may be sent, from as many of the rules as can have a part in it.
func (c *call) decide() (guarded, error) {
	outcome, err := c.converge()
	if err != nil {
		return guarded{}, err
	}
	return c.retryDropped(outcome)
}

// converge runs the rules until their result is one that may be sent. Each new
// attempt has a rule more, a rule fewer or a default fewer than the last, or
// is one of the few that recall a default, so it ends.
func (c *call) converge() (guarded, error) {
	for {
		settled := c.settle()
		if err := c.ctx.Err(); err != nil {
			return guarded{}, err
		}
		if settled == nil {
			continue
		}
		if c.isBloated(settled) {
			c.dropBloating()
			continue
		}
		drafts := c.drafts()
		if drafts != nil {
			settled = merge.Net(c.objectType(), c.sent, settled)
		}
		settled, c.changes = c.adjust(settled, c.changes)
		if c.standingBack == nil {
			c.clock.startSearch()
		}
		switch verdict := c.judge(settled, drafts, c.changes); {
		case verdict.late != nil:
			c.drop(verdict.late, errOutOfTime)
		case verdict.problems != nil:
			c.dropGuilty(verdict)
		case !verdict.stoodBack && !c.recallDefault(settled):
			// A check that was cut short proves nothing.
			return verdict.guarded, c.ctx.Err()
		}
	}
}

// adjust adds what the rules' net change entails. It also returns the changes
// with one more for each adjustment, in the name of the rule that called for it.
func (c *call) adjust(settled *jsontree.Node, byRules []change) (*jsontree.Node, []change) {
	changes := byRules
	if settled == c.sent {
		return settled, changes
	}
	for _, write := range c.checks() {
		for _, adjustment := range validity.Adjustments {
			adjusted := adjustment(write, settled)
			if adjusted == settled {
				continue
			}
			cause := firstAfterWhich(byRules, func(object *jsontree.Node) bool { return adjustment(write, object) != object })
			changes = append(changes, change{run: byRules[cause].run, before: settled, after: adjusted})
			settled = adjusted
		}
	}
	return settled, changes
}
