package clusterpolicy

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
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
		if len(p.loops) == 0 || !slices.ContainsFunc(p.rule.Steps, s.isSame) {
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

// within accounts for a loop. If the edit is not in the loop's element, then it
// is made once, where any element calls for it, or with a value from all of them.
func (e edit) within(l loop) edit {
	if slices.Contains(e.items.variables, l.element) {
		e.when = celsyntax.Conjuncts(slices.Concat([]celsyntax.Expr{l.filter}, l.when, e.when)...)
		return e
	}
	var inside, outside []celsyntax.Expr
	for _, test := range slices.Concat(celsyntax.Conjuncts(l.list.Needs...), l.when, e.when) {
		if celsyntax.UsesAny(test, l.element, l.index) {
			inside = append(inside, test)
		} else {
			outside = append(outside, test)
		}
	}
	switch {
	case e.written != nil && celsyntax.UsesAny(e.written, l.element, l.index):
		e.written = e.gathered(l, celsyntax.And(inside...))
	case len(inside) > 0:
		outside = append(outside, l.macro("exists", "exists", celsyntax.And(inside...)))
	case l.list.Presence != nil || !l.list.IsNeverEmpty:
		outside = append(outside, celsyntax.Exists(l.list.OrEmpty(), "", celsyntax.Bool(true)))
	}
	e.when = celsyntax.Conjuncts(outside...)
	return e
}

// gathered returns one value that has the list item, or the entry of a map, of every element that passes a test.
func (e edit) gathered(l loop, test celsyntax.Expr) celsyntax.Expr {
	var args []celsyntax.Expr
	if !celsyntax.IsTrue(test) {
		args = append(args, test)
	}
	switch entries, listed := celsyntax.Entries(e.written), e.written.AsList().Elements(); {
	case len(entries) == 1 && celsyntax.UsesAny(entries[0].Key, l.element, l.index):
		return l.macro("", "transformMapEntry", append(args, e.written)...)
	case len(listed) == 1 && e.t.Identity != nil && !l.isAscending && !(l.isDescending && e.position != v1alpha1.PositionFirst):
		return l.macro("map", "transformList", append(args, uniform(listed[0]))...)
	default:
		e.source.Refuse("every element of the loop writes its own value to "+e.key()+", where only one can stay",
			"edit the element itself, or compute one value for all with JMESPath")
		return celsyntax.String("")
	}
}

// macro calls a macro on the loop's list. It takes the one that has an index too if that is needed, or if there is no other.
func (l loop) macro(plain, withIndex string, args ...celsyntax.Expr) celsyntax.Expr {
	element := celsyntax.Ident(jmespath.ItemName(l.list.Expr, args...))
	index := celsyntax.Ident(jmespath.FreeName("i", append(slices.Clip(args), element)...))
	name, variables := plain, []celsyntax.Expr{element}
	if plain == "" || celsyntax.UsesAny(celsyntax.List(args...), l.index) {
		name, variables = withIndex, []celsyntax.Expr{index, element}
	}
	for _, arg := range args {
		variables = append(variables, celsyntax.Substitute(celsyntax.Substitute(arg, l.element, element), l.index, index))
	}
	return celsyntax.Method(l.list.OrEmpty(), name, variables...)
}

// uniform makes the maps in a value fit to stand within an expression, where all the values of a map must have one type.
func uniform(e celsyntax.Expr) celsyntax.Expr {
	return celsyntax.Rewrite(e, func(e celsyntax.Expr) celsyntax.Expr {
		isNoString := func(value celsyntax.Expr) bool {
			_, isText := celsyntax.Text(value)
			return value.Kind() == ast.MapKind || value.Kind() == ast.ListKind || value.Kind() == ast.LiteralKind && !isText
		}
		entries := celsyntax.Entries(e)
		if len(entries) < 2 || !slices.ContainsFunc(entries, func(entry celsyntax.Entry) bool { return isNoString(entry.Value) }) {
			return e
		}
		for i, entry := range entries {
			entries[i].Value = celsyntax.Call("dyn", entry.Value)
		}
		return celsyntax.Map(entries...)
	})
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
		if level == len(e.items.variables)-1 || variable == "" || !celsyntax.UsesAny(test, variable) || usesLoopVariable(ofSelf) {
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
