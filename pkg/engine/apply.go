package engine

import (
	"fmt"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/expr"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// apply returns the object after one rule, or as it was if the rule does not
// match or fails.
func (c *call) apply(r *run, object *jsontree.Node) *jsontree.Node {
	if r.plan == nil || r.dropped || r.failure != nil && r.triedOn == object {
		return object
	}
	r.triedOn, c.replaced, c.defaults = object, false, nil
	if r.skipped, r.failure = c.mismatchObject(r, object); r.skipped != "" || r.failure != nil {
		return object
	}
	r.matched = true
	if r.plan.Err != nil {
		r.failure = fmt.Errorf("it does not fit version %s: %w", r.plan.Version.Name, r.plan.Err)
		return object
	}
	edited := object
	for _, step := range r.plan.Steps {
		if edited, r.failure = c.step(r, step, edited); r.failure != nil {
			return object
		}
	}
	if r.failure = changesReadOnly(object, edited); r.failure != nil {
		return object
	}
	return edited
}

// changesReadOnly catches in a computed map what a literal is checked for at load.
func changesReadOnly(before, after *jsontree.Node) error {
	if before == after {
		return nil
	}
	for _, keys := range schema.ReadOnly {
		if was := before.Get(keys...); !was.IsNull() && !jsontree.Equal(was, after.Get(keys...)) {
			return fmt.Errorf("%s: the API server refuses a change to it", strings.Join(keys, "."))
		}
	}
	return nil
}

// step runs a step on each of its targets. Its expressions all see the object
// as the step found it, so the order of targets does not matter.
func (c *call) step(r *run, step *rule.Step, object *jsontree.Node) (*jsontree.Node, error) {
	plan := r.plan
	if step.Target != v1alpha1.TargetObject && plan.Kind.Pod(object) == nil {
		return object, nil
	}
	removedFrom := map[*jsontree.Node]bool{}
	act := func(self *jsontree.Node) (*jsontree.Node, error) {
		if step.When != nil {
			if holds, err := c.evaluator.Holds(c.ctx, step.When, c.variables(plan, object, self)); !holds {
				return self, err
			}
		}
		if step.Action == rule.ActionRemove && step.Respells {
			removedFrom[self] = true
		}
		return c.act(plan, step, object, self)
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
		respelled := respell(r, step, object, edited, removedFrom)
		removedMore := step.Action != rule.ActionDefault && respelled != edited
		c.replaced = c.replaced || removedMore && object != c.sent
		edited = respelled
	}
	if step.Action == rule.ActionDefault && edited != object {
		c.defaults = append(c.defaults, defaultStep{step, object, edited})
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

func (c *call) act(plan *rule.Plan, step *rule.Step, object, self *jsontree.Node) (*jsontree.Node, error) {
	if step.Action == rule.ActionRemove {
		edited := self
		for _, path := range step.Remove {
			edited = merge.Remove(edited, step.Self, path)
		}
		c.replaced = c.replaced || edited != self && object != c.sent
		return edited, nil
	}
	merger := merge.Merger{
		Overwrite: step.Action == rule.ActionSet,
		Prepend:   step.Prepend,
		Evaluate: func(e *expr.Expression) (*jsontree.Node, error) {
			return c.evaluator.Value(c.ctx, e, c.variables(plan, object, self))
		},
	}
	edited, err := merger.Merge(step.Fragment, self)
	c.replaced = c.replaced || merger.Replaced && object != c.sent
	return edited, err
}
