package gatekeeper

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// place is a map's field, as a step reaches it.
type place struct {
	// each leads to the last list's items on the way, and keys go on from those, or else from the top of the object.
	each location
	keys []string
	// sure counts the keys that are there wherever when holds.
	sure int
	t    *kubeschema.Type
	// when has what the path tests ask of the fields among keys.
	when []celsyntax.Expr
	// mustExist is set if they ask for the field itself, and mustBeAbsent if they rule it out.
	mustExist, mustBeAbsent bool
}

// itemName is what an expression calls an item of a list.
const itemName = "item"

// optional returns the value that the first few keys lead to, as an optional.
func (p place) optional(keys int) celsyntax.Expr {
	sure := min(p.sure, keys-1)
	return celsyntax.OptionalSelect(celsyntax.Select(p.start(), p.keys[:sure]...), p.keys[sure:keys]...)
}

func (p place) start() celsyntax.Expr {
	if len(p.each) == 0 {
		return celsyntax.Ident(celenv.Object)
	}
	return celsyntax.Ident(celenv.Self)
}

// has returns the test that the first few keys lead to a value.
func (p place) has(keys int) celsyntax.Expr { return celsyntax.HasValue(p.optional(keys)) }

// valueOr returns the field's value, or else a fallback.
func (p place) valueOr(fallback celsyntax.Expr) celsyntax.Expr {
	if p.sure == len(p.keys) {
		return celsyntax.Select(p.start(), p.keys...)
	}
	return celsyntax.Method(p.optional(len(p.keys)), "orValue", fallback)
}

func (p place) items() celsyntax.Expr { return p.valueOr(celsyntax.List()) }

// itemsToJoin is items for an expression that also has a literal list. To CEL, a struct and a map are never
// of one type, and items whose type is not known here may be structs in a cluster that has their CRD.
func (p place) itemsToJoin(literal celsyntax.Expr) celsyntax.Expr {
	if slices.ContainsFunc(literal.AsList().Elements(), func(item celsyntax.Expr) bool { return !celsyntax.Constant(item).IsScalar() }) {
		return celsyntax.Call("dyn", p.items())
	}
	return p.items()
}

func (p place) write(action rule.Action, value celsyntax.Expr) draft.Step {
	return draft.Step{Each: p.each.path(), When: p.when, Action: action, Value: celsyntax.Nest(p.keys, value)}
}

// remove returns a step that removes paths below the field, or the field itself for an empty path. What
// is absent is not removed, so the step needs none of the conditions that ask for something to exist.
func (p place) remove(paths ...fieldpath.Path) draft.Step {
	step := draft.Step{Each: p.each.path(), Action: rule.ActionRemove}
	for _, path := range paths {
		step.Remove = append(step.Remove, fieldpath.Of(p.keys...).Join(path...))
	}
	return step
}

// test returns the condition that a keyed segment chooses the item that is called itemName.
func (s segment) test(item *kubeschema.Type) celsyntax.Expr {
	value := celsyntax.Literal(s.keyValue())
	if validity.DemandsOn(item, s.key).Required {
		return celsyntax.Equals(celsyntax.Select(celsyntax.Ident(itemName), s.key), value)
	}
	return celsyntax.Fill("_1 == optional.of(_2)", celsyntax.OptionalSelect(celsyntax.Ident(itemName), s.key), value)
}
