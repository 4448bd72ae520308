package engine

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/guard"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// guarded is what the guards made of the rules' result.
type guarded struct {
	settled, kept *jsontree.Node
	drafts        []*jsontree.Node
	held          []heldEdit
	// parted, if set, is the kind whose selector no longer matches its template.
	parted *schema.Kind
}

type heldEdit struct {
	guard Guard
	path  fieldpath.Path
}

// The guards, in an order that gives each held edit its most telling reason.
var guards = []struct {
	name Guard
	keep func(guard.Write, *jsontree.Node) *jsontree.Node
}{
	{GuardOwned, guard.Write.Owned},
	{GuardFrozen, guard.Write.Frozen},
	{GuardRollout, guard.Write.Rollout},
}

// guard judges the net change rather than each rule's, because only the end of
// a chain of edits can be compared with what is stored.
func (c *call) guard(settled *jsontree.Node, drafts []*jsontree.Node) (guarded, error) {
	outcome := guarded{settled: settled, kept: settled, drafts: drafts}
	if settled == c.sent {
		return outcome, nil
	}
	stored, err := c.stored()
	if err != nil {
		return outcome, err
	}
	for _, write := range c.writes() {
		write.Stored, write.Drafts = stored, drafts
		for _, g := range guards {
			kept := g.keep(write, outcome.kept)
			for _, path := range merge.Changes(write.Type, kept, outcome.kept) {
				outcome.held = append(outcome.held, heldEdit{g.name, path})
			}
			outcome.kept = kept
		}
		if write.PartsSelector(outcome.kept) {
			outcome.parted = write.Kind
		}
	}
	return outcome, nil
}

// writes has one entry, unless rules disagree on where a custom kind's pod template is.
func (c *call) writes() []guard.Write {
	var writes []guard.Write
	for _, r := range c.runs {
		if r.plan != nil && !slices.ContainsFunc(writes, func(w guard.Write) bool { return w.Kind == r.plan.Kind }) {
			writes = append(writes, guard.Write{Kind: r.plan.Kind, Type: r.plan.Version.Type, Sent: c.sent, AllowRollout: c.options.AllowRollout})
		}
	}
	return writes
}

// blameSelector fails the last rule that found the selector and labels agreeing.
// The first change starts from the object as sent, where they do.
func (c *call) blameSelector(kind *schema.Kind) {
	for i, ch := range slices.Backward(c.changes) {
		if before, _ := c.guard(ch.before, nil); before.parted == nil || i == 0 {
			ch.run.drop(selectorError(kind))
			return
		}
	}
}

func selectorError(kind *schema.Kind) error {
	return fmt.Errorf("%s: the labels would no longer match %s",
		fieldpath.Of(slices.Concat(kind.PodPath, []string{"metadata", "labels"})...), fieldpath.Of(kind.SelectorPath()...))
}
