package clusterpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// step is a draft.Step with what the patch itself reads for it, which must be as it was before the patch.
type step struct {
	draft.Step
	reads draft.Places
}

// finish adds the patch's edits to the rule.
func (p *patch) finish(source draft.Field) {
	if len(p.loops) == 0 {
		// A rule's own condition is judged once, and so cannot be disturbed by a step.
		p.rule.When, p.gate = append(p.rule.When, p.gate...), nil
	}
	steps, ok := inSafeOrder(p.steps(false))
	if !ok {
		steps, ok = inSafeOrder(p.steps(true))
	}
	if !ok {
		source.Refuse("its edits depend on each other's fields as they were before the patch, and each step of a rule sees the last one's result",
			"split it into rules that can run one after the other")
	}
	for _, s := range steps {
		// A loop over several lists makes its edits outside the elements once for each list.
		if len(p.loops) == 0 || !slices.ContainsFunc(p.rule.Steps, s.isSameSet) {
			p.rule.Steps = append(p.rule.Steps, s.Step)
		}
		p.written[p.kind.GroupKind] = append(p.written[p.kind.GroupKind], s.Writes()...)
	}
}

// steps makes a step of each edit. Defaults can be spelt as sets, so that they are made in one step with those.
func (p *patch) steps(defaultsAsSets bool) []step {
	var steps []step
	for _, e := range p.edits {
		if e.source.Err() != nil {
			return nil
		}
		if defaultsAsSets && e.asSet != nil {
			e.action, e.written = rule.ActionSet, e.asSet
		}
		e.when = celsyntax.Conjuncts(slices.Concat(p.gate, e.when)...)
		for _, l := range slices.Backward(p.loops) {
			e = e.within(l)
		}
		if !slices.ContainsFunc(e.when, celsyntax.IsFalse) {
			steps = append(steps, e.step())
		}
	}
	return steps
}

// step gives the edit's innermost item the name self. A step has no name for the items around that.
func (e edit) step() step {
	s := step{Step: draft.Step{Each: slices.Clone(e.items.path), Action: e.action, Position: e.position}}
	self := func(x celsyntax.Expr) celsyntax.Expr {
		if n := len(e.items.variables); n > 0 {
			x = celsyntax.Substitute(x, e.items.variables[n-1], celsyntax.Ident(celenv.Self))
		}
		if usesLoopVariable(x) {
			e.source.Refuse("a step on list items knows neither their index nor the item around them", byHand+", with an expression for the whole list")
		}
		return x
	}
	for _, test := range e.when {
		if !e.narrowOuter(&s.Step, test) {
			s.When = append(s.When, self(test))
		}
	}
	if e.action == rule.ActionRemove {
		s.Remove = []fieldpath.Path{fieldpath.Of(e.keys...).Join(e.removed...)}
	} else {
		s.Value = celsyntax.Nest(e.keys, self(e.written))
	}
	s.reads = s.Reads()
	if e.maySeeWrite {
		s.reads = slices.DeleteFunc(s.reads, func(read []string) bool { return slices.Equal(read, e.mapKeys()) })
	}
	if e.isAppend {
		list, isMissing := e.appended()
		s.Value, s.When = celsyntax.Nest(e.keys, self(list)), append(s.When, self(isMissing))
	}
	return s
}

// narrowOuter takes a test of an item around the innermost one, if a path or a filter of containers can say it.
func (e edit) narrowOuter(s *draft.Step, test celsyntax.Expr) bool {
	level := -1
	for i, segment := range s.Each {
		if !segment.Items() {
			continue
		}
		level++
		variable := e.items.variables[level]
		ofSelf := celsyntax.Substitute(test, variable, celsyntax.Ident(celenv.Self))
		isInnermost := level == len(e.items.variables)-1
		isAboutItemAlone := variable != "" && celsyntax.UsesAny(test, variable) && !usesLoopVariable(ofSelf)
		if isInnermost || !isAboutItemAlone {
			continue
		}
		if level == 0 && e.source.Err() == nil && slices.Contains(kubeschema.ContainerLists, s.Each[i-1].Key) {
			s.ContainerWhen = append(s.ContainerWhen, ofSelf)
			return true
		}
		if sides := celsyntax.Args(ofSelf); celsyntax.Function(ofSelf) == operators.Equals {
			path, isPath := celsyntax.PathOf(sides[0])
			if text, isText := celsyntax.Text(sides[1]); isPath && isText && len(path.Keys) == 1 {
				s.Each[i].Tests = append(slices.Clip(segment.Tests), fieldpath.Test{Field: path.Keys, Value: text})
				return true
			}
		}
	}
	return false
}

// appended returns the whole list with the edit's items, and the test that keeps the next pass from adding them again.
func (e edit) appended() (list, isMissing celsyntax.Expr) {
	own := e.value.OrEmpty()
	if e.t.Item().Shape != kubeschema.String {
		own = celsyntax.Call("dyn", own)
	}
	added := uniform(e.written)
	var missing []celsyntax.Expr
	for _, item := range added.AsList().Elements() {
		missing = append(missing, celsyntax.Not(celsyntax.Call(operators.In, item, own)))
	}
	if e.position == v1alpha1.PositionFirst {
		return celsyntax.Call(operators.Add, added, own), celsyntax.Or(missing...)
	}
	return celsyntax.Call(operators.Add, own, added), celsyntax.Or(missing...)
}
