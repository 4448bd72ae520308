package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// itemOf returns the list item, or the object, at which the step for an edit starts.
func (t *translator) itemOf(e edit) path {
	item := e.path.lastItem()
	if _, _, canBeNamed := t.removedItems(e); canBeNamed {
		return item.parent().lastItem()
	}
	return item
}

// removedItems returns the segments that name the items which an edit removes, as in env[name=DEBUG], and
// what is then left of its condition. ok is false if it removes something else, or they cannot be named so.
func (t *translator) removedItems(e edit) (segments []fieldpath.Segment, rest expr, ok bool) {
	if e.verb != remove || !e.path.isItem() {
		return nil, nil, false
	}
	own, others := partition(celsyntax.Conjuncts(e.when), func(c expr) bool { return mentions(c, e.path) })
	if s, isSearch := asSearch(e.path.last().index); isSearch && len(own) == 0 {
		return []fieldpath.Segment{selector(s.field, s.value)}, e.when, true
	}
	if len(own) != 1 || !isPosition(e.path.last().index) {
		return nil, nil, false
	}
	for _, option := range celsyntax.Operands(operators.LogicalOr, own[0]) {
		segment, isSelector := asSelector(option, e.path)
		if !isSelector {
			return nil, nil, false
		}
		segments = append(segments, segment)
	}
	return segments, celsyntax.And(others...), true
}

// asSelector recognises a condition that a field of an item has a constant text.
func asSelector(condition expr, item path) (fieldpath.Segment, bool) {
	p, constant, ok := asEquality(condition)
	if !ok || !p.lastItem().equal(item) {
		return fieldpath.Segment{}, false
	}
	value, isText := celsyntax.Text(constant)
	return selector(p.keysBelow(item), constant), isText && value != ""
}

func selector(field []string, constant expr) fieldpath.Segment {
	value, isText := celsyntax.Text(constant)
	if !isText {
		value = celsyntax.Format(constant)
	}
	return fieldpath.Segment{Tests: []fieldpath.Test{{Field: field, Value: value}}}
}

// step returns the step that makes a group's edits, in an object of which some things are known.
func (t *translator) step(g group, known []expr) draft.Step {
	first := g[0]
	item := t.itemOf(first)
	when := first.when
	if _, rest, ok := t.removedItems(first); ok {
		when = rest
	}
	facts := with(known, t.itemFacts(item)...)
	t.mayFail = t.mayFail || t.canFail(when, facts)

	step := draft.Step{Action: rule.ActionSet}
	for _, condition := range t.chooseItems(&step, item, celsyntax.Conjuncts(t.withoutNeedlessFallbacks(when, known))) {
		step.When = append(step.When, t.inStep(t.computed(condition), item))
	}
	step.When = append(t.indexCondition(item), step.When...)
	if first.isDefault {
		step.Action = rule.ActionDefault
	}
	for _, e := range g {
		if e.verb == remove {
			step.Action = rule.ActionRemove
			step.Remove = append(step.Remove, t.removedPaths(e, item)...)
			continue
		}
		value := e.value
		if e.verb == insert {
			value = celsyntax.List(e.items...)
		}
		if e.position == v1alpha1.PositionFirst {
			step.Position = e.position
		}
		t.mayFail = t.mayFail || t.canFail(value, with(facts, when))
		value = t.fragment(t.withoutNeedlessFallbacks(value, with(known, when)))
		step.Value = withField(step.Value, e.path.keysBelow(item), t.inStep(value, item))
	}
	return step
}

func (t *translator) removedPaths(e edit, item path) []fieldpath.Path {
	below := e.path.fieldPath()[len(item.segments):]
	segments, _, areNamed := t.removedItems(e)
	if !areNamed {
		return []fieldpath.Path{below}
	}
	if s, isSearch := asSearch(e.path.last().index); isSearch {
		t.noteFirstOnly(s)
	}
	paths := make([]fieldpath.Path, len(segments))
	for i, segment := range segments {
		paths[i] = below[:len(below)-1].Join(segment)
	}
	return paths
}

// chooseItems gives a step the path to the items at which it starts. A step can read only the innermost item, so a
// condition on an outer one has to become a part of that path, or a filter of containers. The other conditions are returned.
func (t *translator) chooseItems(step *draft.Step, innermost path, conditions []expr) []expr {
	step.Each = innermost.fieldPath()
	for _, item := range innermost.items() {
		chosen := &step.Each[len(item.segments)-1]
		if s, isSearch := asSearch(item.last().index); isSearch {
			*chosen = selector(s.field, s.value)
			t.noteFirstOnly(s)
			if !s.list.equal(item.parent()) {
				t.refuse("it finds an index in "+s.list.String()+" and uses it in "+item.parent().String(), "search the list that is edited")
			}
			continue
		}
		if item.equal(innermost) {
			break
		}
		if !isPosition(item.last().index) {
			t.refuse("it edits an item of a list that is inside item "+celsyntax.Format(item.last().index)+" of "+item.parent().String()+
				", and a rule chooses that outer item only by its fields", "choose it by its name, or loop over the list")
		}
		if t.typeOf(item).IsContainer() && t.hasUniqueNames(item.parent()) {
			var own []expr
			own, conditions = partition(conditions, func(c expr) bool { return mentions(c, item) && !mentions(c, innermost) })
			for _, condition := range own {
				step.ContainerWhen = append(step.ContainerWhen, t.inStep(condition, item))
			}
		}
		conditions = slices.DeleteFunc(conditions, func(condition expr) bool {
			segment, isSelector := asSelector(condition, item)
			if isSelector {
				chosen.Tests = append(chosen.Tests, segment.Tests...)
			}
			return isSelector
		})
	}
	return conditions
}

// indexCondition returns the condition by which a step knows the item at a constant index.
func (t *translator) indexCondition(item path) []expr {
	if !item.isItem() {
		return nil
	}
	if _, isNumber := integer(item.last().index); !isNumber {
		return nil
	}
	self := path{root: celsyntax.Ident("self")}
	t.mayFail = t.mayFail || !t.canRead(item, t.conditions)
	if t.hasUniqueNames(item.parent()) {
		return []expr{celsyntax.Call(operators.Equals, self.child("name").read(), item.child("name").read())}
	}
	if !t.isMap(item) || len(item.items()) > 1 {
		t.refuse("it chooses an item of "+item.parent().String()+" by its index, and a rule chooses items by their content",
			"loop over the list, or search it with indexOf")
	}
	return []expr{celsyntax.Call(operators.Equals, self.read(), item.read())}
}

// inStep returns an expression as a step that starts at an item has it.
func (t *translator) inStep(e expr, item path) expr {
	if item.isItem() {
		e = rebase(e, item, celsyntax.Ident("self"))
	}
	if hasPosition(e) {
		t.refuse("an edit in a loop needs the index, or an item of an outer loop, and a step has only the item that it edits",
			"write the rule by hand, and compute the inner list with $cel")
	}
	return e
}

// rebase replaces each read of an item.
func rebase(e expr, item path, replacement expr) expr {
	if p, optional := pathOf(e); !optional && p.equal(item) {
		return replacement
	}
	return mapOperands(e, func(operand expr) expr { return rebase(operand, item, replacement) })
}

func mentions(e expr, item path) bool {
	return contains(e, func(part expr) bool {
		p, _ := pathOf(part)
		return p.equal(item)
	})
}

func partition(all []expr, test func(expr) bool) (passed, failed []expr) {
	for _, e := range all {
		if test(e) {
			passed = append(passed, e)
		} else {
			failed = append(failed, e)
		}
	}
	return passed, failed
}
