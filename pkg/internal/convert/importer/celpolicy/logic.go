package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// formula is a condition as &&, || and ! over tests.
type formula struct {
	// operator is empty for a test.
	operator string
	operands []*formula
	test     *test
}

// test is a part of a condition that is not made of others. Its fields say how it bears on other tests.
type test struct {
	// text is the same for tests that mean the same.
	text string
	// presence is set if the test says just that there is a value at that path.
	presence *path
	// needs is set if the test is false, and does not fail, where there is no value at that path.
	needs *path
	// holdsIfAbsent turns that round: the test is then true where there is no value.
	holdsIfAbsent bool
	// subject and constant are set if the test says that they are equal.
	subject, constant string
}

// implies reports whether other must hold where this test has a value.
func (a *test) implies(value bool, other *test) bool {
	if a.needs == nil || other.presence == nil || value == a.holdsIfAbsent {
		return false
	}
	// A test of an item fails if the list is absent, so it cannot stand in for a test of that.
	return a.needs.hasPrefix(*other.presence) && len(other.presence.segments) > len(a.needs.lastItem().segments)
}

func (a *test) excludes(other *test) bool {
	return a.subject != "" && a.subject == other.subject && a.constant != other.constant
}

func (t *translator) formulaOf(condition expr) *formula {
	if known := t.formulas[condition]; known != nil {
		return known
	}
	f := &formula{}
	function, args := operator(condition)
	switch {
	case celsyntax.IsTrue(condition):
		f.operator = operators.LogicalAnd
	case celsyntax.IsFalse(condition):
		f.operator = operators.LogicalOr
	case function == operators.NotEquals:
		f.operator = operators.LogicalNot
		f.operands = []*formula{{test: t.testOf(celsyntax.Call(operators.Equals, args...))}}
	case function == operators.LogicalAnd, function == operators.LogicalOr, function == operators.LogicalNot:
		f.operator = function
		for _, arg := range args {
			f.operands = append(f.operands, t.formulaOf(arg))
		}
	default:
		f.test = t.testOf(condition)
	}
	t.formulas[condition] = f
	return f
}

func (t *translator) testOf(e expr) *test {
	made := &test{text: celsyntax.Format(e)}
	t.spend(len(made.text) / 8)
	if p, ok := t.asPresence(e); ok {
		made.presence = &p
		made.needs = &p
	} else if s, ok := asMembership(e); ok && t.searchesSafely(e, s) {
		made.text = celsyntax.Format(t.contains(s))
		made.needs = &s.list
	} else if source, _, ok := asMethod(e, "exists", 2); ok {
		if list, fallback, isTotal := asFallback(source); isTotal && isEmptyList(fallback) {
			made.needs = &list
		}
	} else if isTextTest(e) {
		if p, fallback, isTotal := asFallback(celsyntax.Target(e)); isTotal && celsyntax.Same(fallback, celsyntax.String("")) {
			made.needs = &p
		}
	} else if function, args := operator(e); function == operators.Equals && isScalar(args[1]) {
		made.subject = celsyntax.Format(args[0])
		made.constant = celsyntax.Format(args[1])
		if p, fallback, isTotal := asFallback(args[0]); isTotal && isScalar(fallback) {
			made.needs = &p
			made.holdsIfAbsent = celsyntax.Same(fallback, args[1])
		}
	}
	if known := t.tests[made.text]; known != nil {
		return known
	}
	t.tests[made.text] = made
	return made
}

// maxGuesses bounds the search for one answer, which could otherwise take exponential time.
const maxGuesses = 2000

// canHold reports whether some object may satisfy all the conditions. In doubt, it says yes.
func (t *translator) canHold(conditions ...expr) bool {
	all := &formula{operator: operators.LogicalAnd}
	for _, condition := range conditions {
		all.operands = append(all.operands, t.formulaOf(condition))
	}
	s := solver{values: map[*test]bool{}}
	found := t.failed() || s.solve(all)
	t.spend(s.work / 16)
	return found
}

// implies reports whether a condition is known to hold wherever the facts do.
func (t *translator) implies(facts []expr, condition expr) bool {
	return !t.canHold(with(facts, celsyntax.Not(condition))...)
}

// with returns more facts, and leaves the first ones as they are.
func with(facts []expr, more ...expr) []expr { return slices.Concat(facts, more) }

// solver looks for values of tests under which a formula holds.
type solver struct {
	values        map[*test]bool
	guesses, work int
}

func (s *solver) solve(f *formula) bool {
	value, open := s.evaluate(f)
	if open == nil {
		return value
	}
	s.guesses++
	if s.guesses > maxGuesses {
		return true
	}
	for _, guess := range []bool{true, false} {
		if !s.allows(open, guess) {
			continue
		}
		s.values[open] = guess
		if s.solve(f) {
			return true
		}
		delete(s.values, open)
	}
	return false
}

// evaluate returns the value of a formula, or else a test that has no value yet and on which it depends.
func (s *solver) evaluate(f *formula) (value bool, open *test) {
	s.work++
	if f.test != nil {
		if value, isSet := s.values[f.test]; isSet {
			return value, nil
		}
		return false, f.test
	}
	if f.operator == operators.LogicalNot {
		value, open = s.evaluate(f.operands[0])
		return !value, open
	}
	decisive := f.operator == operators.LogicalOr
	for _, operand := range f.operands {
		value, undecided := s.evaluate(operand)
		if undecided == nil && value == decisive {
			return decisive, nil
		}
		// The last operand is usually the question, and the others are facts that may have nothing to do with it.
		if undecided != nil {
			open = undecided
		}
	}
	return !decisive, open
}

func (s *solver) allows(guessed *test, guess bool) bool {
	s.work += len(s.values)
	for other, value := range s.values {
		switch {
		case guess && value && guessed.excludes(other):
			return false
		case !value && guessed.implies(guess, other):
			return false
		case !guess && other.implies(value, guessed):
			return false
		}
	}
	return true
}

// simplify returns a condition that is the same as another wherever the facts hold. It only
// takes parts out, so what is left is in the order in which the policy's author wrote it.
func (t *translator) simplify(condition expr, facts []expr) expr {
	if t.implies(facts, condition) {
		return celsyntax.Bool(true)
	}
	if !t.canHold(with(facts, condition)...) {
		return celsyntax.Bool(false)
	}
	function, args := operator(condition)
	switch function {
	case operators.LogicalNot:
		return opposite(t.simplify(args[0], facts))
	case operators.LogicalAnd:
		parts := celsyntax.Operands(function, condition)
		for i, part := range parts {
			parts[i] = t.simplify(part, slices.Concat(facts, parts[:i], parts[i+1:]))
		}
		return celsyntax.And(parts...)
	case operators.LogicalOr:
		parts := celsyntax.Operands(function, condition)
		for i, part := range parts {
			others := celsyntax.Or(slices.Concat(parts[:i], parts[i+1:])...)
			parts[i] = t.simplify(part, with(facts, celsyntax.Not(others)))
		}
		return celsyntax.Or(parts...)
	}
	return condition
}

// either returns the condition that one of two holds, with what they have in common said once.
func (t *translator) either(a, b expr) expr {
	first, second := celsyntax.Conjuncts(a), celsyntax.Conjuncts(b)
	var common, rest []expr
	for _, part := range first {
		at := slices.IndexFunc(second, func(other expr) bool { return celsyntax.Same(part, other) })
		if at < 0 {
			rest = append(rest, part)
			continue
		}
		common = append(common, part)
		second = slices.Delete(second, at, at+1)
	}
	return t.simplify(celsyntax.And(with(common, celsyntax.Or(celsyntax.And(rest...), celsyntax.And(second...)))...), nil)
}

// opposite returns the negation of a condition. It moves that inwards if the result is conditions that must all hold, or has fewer negations.
func opposite(condition expr) expr {
	function, _ := operator(condition)
	if function != operators.LogicalAnd && function != operators.LogicalOr {
		return celsyntax.Not(condition)
	}
	parts := celsyntax.Operands(function, condition)
	negative := 0
	for i, part := range parts {
		if name, _ := operator(part); name == operators.LogicalNot || name == operators.NotEquals {
			negative++
		}
		parts[i] = opposite(part)
	}
	switch {
	case function == operators.LogicalOr:
		return celsyntax.And(parts...)
	case 2*negative >= len(parts):
		return celsyntax.Or(parts...)
	}
	return celsyntax.Not(condition)
}
