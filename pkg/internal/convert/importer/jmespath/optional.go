package jmespath

import (
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
)

// AsOptional returns CEL for the value, which gives an empty optional if it is absent.
func (v Value) AsOptional() celsyntax.Expr {
	v = v.Resolved()
	switch presence := v.IsPresent(); {
	case celsyntax.IsTrue(presence):
		return celsyntax.Fill("optional.of(_1)", v.Expr)
	case v.Optional != nil && len(celsyntax.Conjuncts(v.Needs...)) == 0:
		return v.Optional
	default:
		return celsyntax.Fill("_1 ? optional.of(_2) : optional.none()", presence, v.Expr)
	}
}

// Stored returns the expression for a rule's variable that holds the value, and the value as it is read from there.
func (v Value) Stored(variable celsyntax.Expr) (expression celsyntax.Expr, read Value) {
	v = v.Resolved()
	read = v.Sure()
	read.Expr = variable
	if len(celsyntax.Conjuncts(v.Needs...)) == 0 && (v.Presence == nil || v.isEmptyIfAbsent) {
		return v.Expr, read
	}
	read.Expr, read.Optional, read.Presence = celsyntax.Method(variable, "value"), variable, celsyntax.Method(variable, "hasValue")
	return v.AsOptional(), read
}

// CanBeStored reports whether a variable can hold the value, and lose nothing that a later expression could use.
func (v Value) CanBeStored() bool {
	return v.Expr != nil && v.HasOneType() && v.Entries == nil && v.keysOf == nil && !v.IsAbsent() && v.Constant() == nil
}

// Alternatives returns the optionals of which the value is the first that is present, if it has that form.
func (v Value) Alternatives() []celsyntax.Expr {
	var alternatives []celsyntax.Expr
	rest := v.Resolved().Optional
	for rest != nil && celsyntax.Function(rest) == "or" {
		alternatives, rest = append(alternatives, celsyntax.Target(rest)), celsyntax.Args(rest)[0]
	}
	if rest == nil {
		return nil
	}
	return append(alternatives, rest)
}
