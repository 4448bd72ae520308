package engine

import (
	"context"
	"fmt"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// turn is one rule's work in one pass. Its time and its CEL budget are its own.
type turn struct {
	call   *call
	run    *run
	ctx    context.Context
	budget celenv.Budget
	// replaced is set once the rule overwrites or removes a value after an earlier edit.
	replaced bool
	// defaults are the rule's default steps that have written something.
	defaults []defaultStep
}

// apply gives a rule its turn. The change has the object as it was if the rule
// does not match or fails.
func (c *call) apply(r *run, object *jsontree.Node) (ch change) {
	ch = change{run: r, before: object, after: object}
	if r.plan == nil || r.dropped || r.failure != nil && r.triedOn == object {
		return ch
	}
	defer c.containPanic(r)
	r.triedOn, r.failure = object, nil
	if r.skipped = c.mismatchObject(r, object); r.skipped != "" {
		return ch
	}
	if r.NeedsNamespace() {
		// The lookup comes before the turn, so as not to take the rule's time. A failure counts only where the namespace is read.
		_, _ = c.namespaceOf(object)
	}
	ctx, end := c.clock.startTurn(c.ctx, r.Rule)
	defer end()
	t := &turn{call: c, run: r, ctx: ctx}
	if r.skipped, r.failure = t.mismatch(object); r.skipped != "" || r.failure != nil {
		return ch
	}
	r.matched = true
	edited, err := t.steps(object)
	if err != nil {
		r.failure = err
		return ch
	}
	return change{run: r, before: object, after: edited, replaced: t.replaced, defaults: t.defaults}
}

func (t *turn) steps(object *jsontree.Node) (*jsontree.Node, error) {
	plan := t.run.plan
	if plan.Err != nil {
		return nil, fmt.Errorf("it does not fit version %s: %w", plan.Version.Name, plan.Err)
	}
	edited := object
	for _, step := range plan.Steps {
		var err error
		if edited, err = t.call.step(t, step, edited); err != nil {
			return nil, err
		}
	}
	return edited, changesReadOnly(object, edited)
}

// changesReadOnly catches in a computed map what a literal is checked for at load.
func changesReadOnly(before, after *jsontree.Node) error {
	if before == after {
		return nil
	}
	for _, keys := range kubeschema.ReadOnly {
		if was := before.Get(keys...); !was.IsNull() && !jsontree.Equal(was, after.Get(keys...)) {
			return fmt.Errorf("%s: the API server refuses a change to it", strings.Join(keys, "."))
		}
	}
	return nil
}

// step runs a step on each of its targets. Its expressions all see the object
// as the step found it, so the order of targets does not matter.
func (t *turn) step(step *rule.Step, object *jsontree.Node) (*jsontree.Node, error) {
	c, plan := t.call, t.run.plan
	if step.Target != v1alpha1.TargetObject && plan.Kind.Pod(object) == nil {
		return object, nil
	}
	evaluator := t.evaluator(object)
	removedFrom := map[*jsontree.Node]bool{}
	act := func(self *jsontree.Node) (*jsontree.Node, error) {
		if t.ctx.Err() != nil {
			return nil, context.Cause(t.ctx)
		}
		if step.When != nil {
			if holds, err := evaluator.Holds(t.ctx, step.When, self); !holds {
				return self, err
			}
		}
		if step.Action == rule.ActionRemove && step.Respells {
			removedFrom[self] = true
		}
		edited, replaced, err := t.act(step, evaluator, self)
		t.replaced = t.replaced || replaced && object != c.sent
		return edited, err
	}
	edited := object
	for _, target := range step.Paths {
		var err error
		edited, err = merge.Visit(edited, plan.Version.Type, target.Path, func(value *jsontree.Node) (*jsontree.Node, error) {
			if step.Containers != nil && !step.Containers.Selects(target.List, value) {
				return value, nil
			}
			return merge.Visit(value, target.Type, step.Each, act)
		})
		if err != nil {
			return nil, err
		}
	}
	if step.Action == rule.ActionDefault {
		edited = c.withoutStandBacks(step, object, edited)
	}
	if step.Respells {
		respelled := respell(t.run, step, object, edited, removedFrom)
		removedMore := step.Action != rule.ActionDefault && respelled != edited
		t.replaced = t.replaced || removedMore && object != c.sent
		edited = respelled
	}
	if step.Action == rule.ActionDefault && edited != object {
		t.defaults = append(t.defaults, defaultStep{t.run, step, object, edited})
	}
	return edited, nil
}

// respell has what a step did to one spelling of a setting count for the other too.
func respell(r *run, step *rule.Step, before, after *jsontree.Node, removedFrom map[*jsontree.Node]bool) *jsontree.Node {
	respeller := merge.Respeller{Kind: r.plan.Kind, Type: r.plan.Version.Type}
	switch step.Action {
	case rule.ActionRemove:
		return respeller.AfterRemove(before, after, merge.Removal{Paths: step.Remove, Targets: removedFrom, RuleWrites: r.plan.MayWrite})
	case rule.ActionSet:
		return respeller.AfterSet(before, after)
	default:
		edited, overridden := respeller.AfterDefault(before, after)
		r.overridden = append(r.overridden, overridden...)
		return edited
	}
}

// act returns one target as the step leaves it, and whether a value was overwritten or removed.
func (t *turn) act(step *rule.Step, evaluator *celenv.Evaluator, self *jsontree.Node) (edited *jsontree.Node, replaced bool, err error) {
	if step.Action == rule.ActionRemove {
		edited = self
		for _, path := range step.Remove {
			edited = merge.Remove(edited, step.Self, path)
		}
		return edited, edited != self, nil
	}
	merger := merge.Merger{
		Overwrite: step.Action == rule.ActionSet,
		Prepend:   step.Prepend,
		Evaluate:  func(e *celenv.Expression) (*jsontree.Node, error) { return evaluator.Value(t.ctx, e, self) },
	}
	edited, err = merger.Merge(step.Fragment, self)
	return edited, merger.Replaced, err
}
