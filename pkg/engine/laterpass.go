package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// watchesPasses reports whether Result.LaterPass is wanted, and the rules are still as they are written.
func (c *call) watchesPasses() bool {
	return c.options.Explain && c.dropped == nil && c.standingBack == nil
}

// noteLaterChange takes the objects with which a pass began and ended, which differ.
func (c *call) noteLaterChange(pass int, before, after *jsontree.Node) {
	if pass == 1 || !c.watchesPasses() {
		return
	}
	if c.laterPass == nil {
		c.laterPass = c.firstLastingChange(pass, before, after)
	}
	c.laterPass.NeverSettles = pass == rule.MaxPasses
}

// firstLastingChange passes over two rules that only overwrite each other, as they do in every pass.
func (c *call) firstLastingChange(pass int, before, after *jsontree.Node) *LaterPass {
	t := c.objectType()
	lasting := merge.Changes(t, before, after)
	index := fieldpath.IndexOf(lasting)
	changes := c.changesInPass(pass)
	for _, ch := range changes {
		paths := new(merge.Locator).Leaves(t, ch.before, ch.after)
		if i := slices.IndexFunc(paths, func(path fieldpath.Path) bool { return len(index.Overlapping(path)) > 0 }); i >= 0 {
			return &LaterPass{Rule: ch.rule.Name, Path: paths[i].String()}
		}
	}
	// An item whose identity was edited twice has another name in each change than in their sum.
	return &LaterPass{Rule: changes[len(changes)-1].rule.Name, Path: lasting[0].String()}
}

// noteLaterFailure takes a rule that is about to be dropped.
func (c *call) noteLaterFailure(pass int, r *candidate) {
	if pass > 1 && r.hadEdits && c.laterPass == nil && c.watchesPasses() {
		c.laterPass = &LaterPass{Rule: r.Name, Failure: c.failureTrace(r).Reason}
	}
}
