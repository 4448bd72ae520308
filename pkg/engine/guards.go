package engine

import (
	"encoding/json"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/guard"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// guarded is what the guards made of the rules' result.
type guarded struct {
	settled, kept *jsontree.Node
	drafts        []*jsontree.Node
	held          []heldEdit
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
	{GuardOptedOut, guard.Write.OptedOut},
	{GuardOwned, guard.Write.Owned},
	{GuardClaimed, guard.Write.Claimed},
	{GuardStarted, guard.Write.Started},
	{GuardFrozen, guard.Write.Frozen},
	{GuardRollout, guard.Write.Rollout},
}

// guard judges the net change rather than each rule's, because only the end of
// a chain of edits can be compared with what is stored.
func (c *call) guard(settled *jsontree.Node, drafts []*jsontree.Node) guarded {
	outcome := guarded{settled: settled, kept: settled, drafts: drafts}
	if settled == c.sent {
		return outcome
	}
	for _, checked := range c.checks() {
		write := guard.Write{
			Kind: checked.Kind, Type: checked.Version.Type, Object: c.sent, OldObject: checked.OldObject,
			Drafts: drafts, AllowRollout: c.options.AllowRollout, OptOutLabel: c.options.OptOutLabel, OwnerSelector: c.ownerSelector,
		}
		for _, g := range guards {
			kept := g.keep(write, outcome.kept)
			for _, path := range merge.Changes(write.Type, kept, outcome.kept) {
				outcome.held = append(outcome.held, heldEdit{g.name, path})
			}
			outcome.kept = kept
		}
	}
	return outcome
}

// holdCauses takes back the edits that cannot stay: those that need an edit which
// a guard has held, and those that a CRD freezes.
func (c *call) holdCauses(outcome guarded, problems []validity.Problem) guarded {
	t := c.objectType()
	var edits fieldpath.Index[fieldpath.Path]
	for _, path := range new(merge.Locator).Leaves(t, c.sent, outcome.kept) {
		edits.Add(path, path)
	}
	var paths []fieldpath.Path
	for _, problem := range problems {
		name := GuardDependent
		if problem.Frozen {
			name = GuardFrozen
		}
		// The first of the causes is the closest, so the others are spared if that has an edit.
		for _, cause := range problem.Causes {
			found := c.narrowed(outcome.kept, problem, edits.Overlapping(cause))
			for _, path := range found {
				outcome.held = append(outcome.held, heldEdit{name, path})
			}
			paths = append(paths, found...)
			if len(found) > 0 {
				break
			}
		}
	}
	outcome.kept = merge.Revert(t, c.sent, outcome.kept, paths)
	return outcome
}

// narrowed returns the one of some edits without which a problem is gone or, if
// there is none, all of them. A CRD's rule is often about a whole spec, and says no more.
func (c *call) narrowed(edited *jsontree.Node, problem validity.Problem, edits []fieldpath.Path) []fieldpath.Path {
	if len(edits) < 2 {
		return edits
	}
	for _, edit := range edits[:min(len(edits), maxSuspects)] {
		if c.clock.searchIsOver() {
			break
		}
		alone := []fieldpath.Path{edit}
		if !validity.SetOf(c.problems(merge.Revert(c.objectType(), c.sent, edited, alone))).Has(problem) {
			return alone
		}
	}
	return edits
}

// fetchOwnerSelector returns nothing if the selector cannot be had. Nearly every selector
// only asks for labels, and holding back each new label would do more harm than the risk.
func (c *call) fetchOwnerSelector() labels.Requirements {
	var owner metav1.OwnerReference
	if json.Unmarshal(guard.Controller(c.sent).JSON(), &owner) != nil {
		return nil
	}
	ctx, end := c.clock.startLookup(c.ctx)
	defer end()
	written, err := c.options.Owners.Selector(ctx, c.namespace, owner)
	if err != nil || written == nil {
		return nil
	}
	selector, err := metav1.LabelSelectorAsSelector(written)
	if err != nil {
		return nil
	}
	requirements, _ := selector.Requirements()
	return requirements
}
