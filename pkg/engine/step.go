package engine

import (
	"context"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// stepRun is one step's work in one turn.
type stepRun struct {
	*turn
	*rule.Step
	// evaluator shows every expression the object as the step found it, so the order of targets does not matter.
	evaluator *celenv.Evaluator
	// replaced is set once the step has overwritten or removed a value.
	replaced bool
	// removedFrom has the targets that a remove step has worked on. Only respell needs them.
	removedFrom map[*jsontree.Node]bool
}

// runStep returns the object as one step leaves it.
func (t *turn) runStep(step *rule.Step, before *jsontree.Node) (*jsontree.Node, error) {
	s := stepRun{turn: t, Step: step, evaluator: t.evaluator(before), removedFrom: map[*jsontree.Node]bool{}}
	after, err := s.editObject(before)
	if err != nil {
		return nil, err
	}
	if step.Action == rule.ActionDefault {
		after = t.call.withoutStandBacks(step, before, after)
	}
	if step.Respells {
		after = s.respell(before, after)
	}

	// If nothing had been edited yet, the value that was replaced is the request's own, and no rule's.
	if s.replaced && before != t.call.object {
		t.undoes = true
	}
	if step.Action == rule.ActionDefault && after != before {
		t.defaults = append(t.defaults, defaultStep{rule: t.rule, step: step, before: before, after: after})
	}
	return after, nil
}

// editObject returns the object with each value that the step selects edited.
func (s *stepRun) editObject(object *jsontree.Node) (*jsontree.Node, error) {
	if s.Target == v1alpha1.TargetObject {
		return s.editTargets(object, s.rule.plan.Version.Type, 0)
	}
	return s.editPods(object)
}

// editTargets is editObject for a value of type t, to which the first segments of the step's paths lead, as many as depth.
func (s *stepRun) editTargets(holder *jsontree.Node, t *kubeschema.Type, depth int) (*jsontree.Node, error) {
	for _, target := range s.Paths {
		editTarget := func(value *jsontree.Node) (*jsontree.Node, error) {
			if s.Containers != nil && !s.selects(target.List, value) {
				return value, nil
			}
			return merge.Visit(value, target.Type, s.Each, s.edit)
		}
		var err error
		holder, err = merge.Visit(holder, t, target.Path[depth:], editTarget)
		if err != nil {
			return nil, err
		}
	}
	return holder, nil
}

// selects leaves out every ephemeral container but one that is being added. The others can never change.
func (s *stepRun) selects(list string, container *jsontree.Node) bool {
	if list == kubeschema.EphemeralContainers && !s.call.isBeingAdded(container) {
		return false
	}
	return s.Containers.Selects(list, container)
}

// edit returns one value as the step leaves it, or nil if the step removes it.
func (s *stepRun) edit(self *jsontree.Node) (*jsontree.Node, error) {
	if s.ctx.Err() != nil {
		return nil, context.Cause(s.ctx)
	}
	edited, err := s.editIfChosen(self)
	if s.unanswered != nil {
		// The step will run again. Until then, it goes on only to raise the queries of its other targets.
		return self, nil
	}
	return edited, err
}

func (s *stepRun) editIfChosen(self *jsontree.Node) (*jsontree.Node, error) {
	if s.When != nil {
		holds, err := s.evaluator.Holds(s.ctx, s.When, self)
		if !holds {
			return self, err
		}
	}
	if s.Action == rule.ActionRemove {
		return s.remove(self), nil
	}
	return s.merge(self)
}

func (s *stepRun) remove(self *jsontree.Node) *jsontree.Node {
	if s.Respells {
		s.removedFrom[self] = true
	}
	edited := self
	for _, path := range s.Remove {
		edited = merge.Remove(edited, s.Self, path)
	}
	if edited != self {
		s.replaced = true
	}
	return edited
}

func (s *stepRun) merge(self *jsontree.Node) (*jsontree.Node, error) {
	merger := merge.Merger{
		Overwrite: s.Action == rule.ActionSet,
		Prepend:   s.Prepend,
		Lists:     &s.call.lists,
		Evaluate:  func(e *celenv.Expression) (*jsontree.Node, error) { return s.evaluator.Value(s.ctx, e, self) },
	}
	edited, err := merger.Merge(s.Fragment, self)
	if merger.Replaced {
		s.replaced = true
	}
	return edited, err
}

// respell deals with the settings that have two spellings, such as a Secret's data and
// stringData. What the step did to one spelling must count for the other too.
func (s *stepRun) respell(before, after *jsontree.Node) *jsontree.Node {
	plan := s.rule.plan
	respeller := merge.Respeller{Kind: plan.Kind, Type: plan.Version.Type}
	var respelled *jsontree.Node
	switch s.Action {
	case rule.ActionDefault:
		var overridden []merge.Overridden
		respelled, overridden = respeller.AfterDefault(before, after)
		s.rule.overridden = append(s.rule.overridden, overridden...)
		return respelled // A default only takes back what it wrote itself.
	case rule.ActionSet:
		respelled = respeller.AfterSet(before, after)
	case rule.ActionRemove:
		respelled = respeller.AfterRemove(before, after, merge.Removal{Paths: s.Remove, Targets: s.removedFrom, RuleWrites: plan.MayWrite})
	}
	if respelled != after {
		s.replaced = true
	}
	return respelled
}
