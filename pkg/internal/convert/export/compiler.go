package export

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// compiler makes one expression: a rule's match, a step, a guard or the patch.
type compiler struct {
	scope
	kind  *kubeschema.Kind
	t     *kubeschema.Type
	nulls kubeschema.NullableFields

	// step is set while one is being compiled.
	step *rule.Step

	// hoist, if set, makes a variable of the policy. The API server's type checker
	// takes time that grows with the square of an expression's length.
	hoist func(name, comment string, v value) value
	// drafts and optOutLabel are for the guards.
	drafts      []draft
	optOutLabel string
	// everyQuantity makes same look beyond the rules' reach.
	everyQuantity bool
	// carried is the depth of the deepest part of the object that the patch may hold.
	carried int

	// What the expression turned out to need and to do.
	expressions   []*celenv.Expression
	reads, writes *reach
	refusals      []refusal
	gaveUp        bool
}

// refusal is a place in a rule that has no exact native form.
type refusal struct {
	at     jsontree.Pointer
	reason string
}

func newCompiler(plan *rule.Plan, nulls kubeschema.NullableFields) *compiler {
	return &compiler{kind: plan.Kind, t: plan.Version.Type, nulls: nulls, reads: &reach{}, writes: &reach{}}
}

func (c *compiler) refuse(at jsontree.Pointer, format string, args ...any) {
	c.refusals = append(c.refusals, refusal{at, fmt.Sprintf(format, args...)})
}

// tooDeep ends all unrolling once a type is found to contain itself, since it may do so in many fields.
func (c *compiler) tooDeep(at jsontree.Pointer) bool {
	const deepest = 40
	if c.depth > deepest && !c.gaveUp {
		c.gaveUp = true
		c.refuse(at, "the value's type is nested too deeply to be spelled out in CEL")
	}
	return c.gaveUp
}

func (c *compiler) evaluate(e *celenv.Expression, at jsontree.Pointer) value {
	c.expressions = append(c.expressions, e)
	return c.translate(e, at)
}

func (c *compiler) uses(variable string) bool {
	return slices.ContainsFunc(c.expressions, func(e *celenv.Expression) bool { return e.Uses(variable) })
}

// withVariables gives the rule's expressions in body the object as it now is.
func (c *compiler) withVariables(object, body value) value {
	if c.uses(celenv.Pod) {
		body = bind(celenv.Pod, c.pod(object), body)
	}
	if c.uses(celenv.NamespaceObject) && c.kind.GroupKind == kubeschema.NamespaceKind {
		body = bind(celenv.NamespaceObject, object, body)
	}
	if c.uses(celenv.Object) && object != sent {
		body = bind(celenv.Object, object, body)
	}
	return body
}

// pod is kubeschema.Kind.Pod.
func (c *compiler) pod(object value) value {
	if !c.kind.HasPod {
		return null
	}
	pod := object.get(c.kind.PodPath...)
	if c.kind.Builtin {
		return pod
	}
	return choose(c.hasPod(object), pod, null)
}

func (c *compiler) hasPod(object value) value {
	if c.kind.Builtin {
		return not(c.pod(object).isNull())
	}
	path := slices.Concat(c.kind.PodPath, []string{"spec", kubeschema.AppContainers})
	c.reads.enter(path...).enter("")
	// Selecting a field of a list is an error, which && absorbs if a test before it is false.
	var tests []value
	for i := 1; i < len(path); i++ {
		tests = append(tests, object.get(path[:i]...).is("map"))
	}
	containers := object.get(path...)
	return and(append(tests, containers.is("list"), code("%s.size() > 0", containers))...)
}

func below(at jsontree.Pointer, tokens ...string) jsontree.Pointer { return slices.Concat(at, tokens) }
