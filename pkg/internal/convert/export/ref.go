package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// ref is how CEL reads a value that may be absent. The zero ref stands
// for a value that is known to be absent, such as any in a new list item.
type ref struct {
	// root is always there, and so are its fields that sure names. keys lead on from it.
	root expr
	sure []string
	keys []string

	nulls kubeschema.NullableFields
}

func (r ref) get(keys ...string) ref {
	if r.root == "" || len(keys) == 0 {
		return r
	}
	r.keys = slices.Concat(r.keys, keys)
	if slices.Contains(r.sure, r.keys[0]) {
		r.root += "." + expr(r.keys[0])
		r.keys, r.sure = r.keys[1:], nil
	}
	return r
}

// value fails if the value is absent.
func (r ref) value() expr {
	text := r.root
	for _, key := range r.keys {
		if matchcel.IsField(key) {
			text += "." + expr(key)
		} else {
			text += "[" + quote(key) + "]"
		}
	}
	return text
}

func (r ref) optional() expr { return expr(matchcel.Optional(string(r.root), r.keys...)) }

// mayBeNull reports whether the API server may show a null here, which rules take for an absent value.
func (r ref) mayBeNull() bool { return len(r.keys) > 0 && r.nulls.Has(r.keys[len(r.keys)-1]) }

func (r ref) has() expr {
	switch {
	case r.root == "":
		return no
	case len(r.keys) == 0:
		return yes
	case r.mayBeNull():
		return code("$1 != null", r.or("null"))
	case len(r.keys) == 1 && matchcel.IsField(r.keys[0]):
		return code("has($1)", r.value())
	default:
		return code("$1.hasValue()", r.optional())
	}
}

// or returns the value or, if that is absent, the fallback.
func (r ref) or(fallback expr) expr {
	switch {
	case r.root == "":
		return fallback
	case len(r.keys) == 0:
		return r.root
	case r.mayBeNull() && fallback != "null":
		return choose(r.has(), r.value(), fallback)
	default:
		return code("$1.orValue($2)", r.optional(), fallback)
	}
}

// absent stands for a value that is not there, or is being removed.
const absent expr = "null"

// is tests whether the value is equal to another, which may be absent.
func (r ref) is(other expr) expr {
	switch {
	case other == absent:
		return not(r.has())
	case r.root == "":
		return no
	default:
		return equal(r.optional(), code("optional.of($1)", other))
	}
}
