package export

import (
	"math"
	"reflect"

	"github.com/google/cel-go/common/types"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// result is what an expression gave, or a part of that. It is null if there is
// nothing to write. Its merge is unrolled along the type of its destination.
type result struct {
	value
	celType *types.Type
	at      jsontree.Pointer
	// verbatim is set within a list without an identity, which keeps its zero values.
	verbatim bool
}

func resultOf(e *celenv.Expression, v value, at jsontree.Pointer) result {
	celType := e.Checked.OutputType()
	if celType.TypeName() == types.OptionalType.TypeName() {
		return result{named(v.dyn().text + ".orValue(dyn(null))").nullable(), celType.Parameters()[0], at, false}
	}
	return result{v.dyn(), celType, at, false}
}

func (r result) holding(v value) result {
	r.value = v
	return r
}

// part returns an item of the result, or the value of an entry.
func (r result) part(v value) result {
	part := result{v, types.DynType, r.at, r.verbatim}
	if parameters := r.celType.Parameters(); r.is(types.ListKind) || r.is(types.MapKind) {
		part.celType = parameters[len(parameters)-1]
	}
	return part
}

// hasRival tests whether the result has a field that key excludes.
func (r result) hasRival(t *kubeschema.Type, key string) value {
	var tests []value
	for _, rival := range rivals(t, key) {
		zero := zeroOf(t, rival)
		tests = append(tests, not(equal(r.get(rival).or(zero), zero)))
	}
	return or(tests...)
}

func (r result) is(kind types.Kind) bool { return r.celType.Kind() == kind }

func (r result) isScalar() bool {
	return r.is(types.StringKind) || r.is(types.BoolKind) || r.is(types.IntKind) || r.is(types.UintKind) || r.is(types.DoubleKind)
}

// shape is that of the destination or, where no schema says, of the result.
func (r result) shape(t *kubeschema.Type) kubeschema.Shape {
	switch {
	case t.Shape != kubeschema.Any:
		return t.Shape
	case r.is(types.ListKind):
		return kubeschema.List
	case r.is(types.MapKind):
		return kubeschema.Map
	default:
		return kubeschema.Any
	}
}

func (c *compiler) mergeResult(r result, current place) value {
	c.noteWrite(current)
	if c.tooDeep(r.at) {
		return current.value
	}
	absent := r.isNull()
	r.value = r.known()
	var merged value
	switch shape := r.shape(current.t); {
	case shape == kubeschema.Struct:
		merged = c.mergeResultFields(r, current)
	case shape == kubeschema.Map:
		merged = current.expect(current.is("map"), c.mergeResultEntries(r, current))
	case shape == kubeschema.List && current.t.Identity != nil:
		merged = c.mergeResultItems(r, current)
	case shape == kubeschema.List:
		c.replacesItems(current)
		r.verbatim = true
		items := c.mapItems(r.value, func(item value) value {
			return c.let("new", c.mergeResult(r.part(item), current.enter("", null)), func(v value) value { return v.or(item) })
		})
		merged = current.expect(current.is("list"), c.replace(current, items))
	case shape == kubeschema.Any && !r.isScalar():
		c.refuse(r.at, "neither a schema nor the expression tells the type of this value; give the CRD with --crd, or convert it with string(), int() or bool()")
		return current.value
	default:
		merged = current.expect(isScalar(current.value), c.replace(current, c.scalar(r, current)))
	}
	return choose(absent, current.value, merged)
}

func (c *compiler) mergeResultFields(r result, current place) value {
	t := current.t
	if t.Unknown != kubeschema.Refuse {
		c.refuse(r.at, "this computes a map whose fields no schema lists; compute each field by itself")
	}
	if t.Significant {
		current = current.holding(current.or(emptyMap))
	}
	var parts []part
	var keys []string
	for _, key := range fieldNames(t) {
		// A map of strings, say, cannot have the fields that are lists.
		if field := r.part(r.get(key)); !field.isScalar() || t.Child(key).Shape < kubeschema.List {
			keys = append(keys, key)
			parts = append(parts, part{key, func(p place) value {
				return c.let("part", field.value, func(v value) value { return c.mergeResult(field.holding(v), p) })
			}, !r.verbatim, r.hasRival(t, key)})
		}
	}
	known := code("%s.all(k, %s)", r.value, oneOf(named("k"), keys))
	merged := choose(code("%s.size() == 0", r.value), current.or(emptyMap), c.mergeParts(parts, current))
	return choose(known, merged, failure("the value computed for %s has an unknown field", current.name()))
}

func (c *compiler) mergeResultEntries(r result, current place) value {
	current.reach.effects |= rewritten
	return c.let("old", current.value, func(old value) value {
		entries := c.eachEntry(withoutNullEntries(r.value), "transformMap", func(key, v value) value {
			// The reach has no name for a computed key, and rewritten stands for them all.
			entry := current.holding(old)
			entry.reach = &reach{}
			merged := c.mergeResult(r.part(v.known()), entry.enter("*", old.at(key))).dyn()
			return choose(validKey(current.t, key), merged, failure("a key computed for %s is not valid there", current.name()))
		})
		if old == null {
			return withoutNullEntries(entries)
		}
		return old.overlay(entries, r.value.at(named("k")).isNull(), true)
	})
}

// validKey is kubeschema.Type.CheckKey.
func validKey(t *kubeschema.Type, key value) value {
	switch t.Keys {
	case kubeschema.AnyKeys:
		return not(equal(key, quote("")))
	case kubeschema.AnnotationKeys:
		key = code("%s.lowerAscii()", key)
	}
	return code("!format.qualifiedName().validate(%s).hasValue()", key)
}

func (c *compiler) mergeResultItems(r result, current place) value {
	t := current.t
	return c.let("items", c.itemsOf(current), func(existing value) value {
		return c.let("ids", c.each(r.value, "map", func(item value) value { return c.idOf(t, item) }), func(ids value) value {
			repeated := func(i value) value { return code("%[1]s.indexOf(%[1]s[%[2]s]) != %[2]s", ids, i) }
			added := withoutNulls(c.eachIndexed(r.value, "transformList", func(i, item value) value {
				taken := or(repeated(i), c.contains(current, existing, named(code("%s[%s]", ids, i).text)))
				return choose(taken, null, c.mergeResult(r.part(item), current.enter("", null)))
			}))
			kept := c.overwriteItems(current, existing, func(old place) value {
				return c.let("i", code("%s.indexOf(%s)", ids, c.idOf(t, old.value)), func(i value) value {
					return choose(code("%s < 0", i), old.value, c.mergeResult(r.part(named(code("%s[%s]", r.value, i).text)), old))
				})
			})
			return c.extend(current, kept, added, c.eachIndexed(ids, "exists", func(i, _ value) value { return repeated(i) }), false)
		})
	})
}

// scalar is kubeschema.Type.Scalar. Without it a bad value would block the write,
// whatever the failure policy.
func (c *compiler) scalar(r result, to place) value {
	v := r.value
	is := func(kind types.Kind, name string) value {
		switch {
		case !r.isScalar():
			return v.is(name)
		case r.is(kind):
			return yes
		default:
			return no
		}
	}
	text, boolean, integer := is(types.StringKind, "string"), is(types.BoolKind, "bool"), or(is(types.IntKind, "int"), is(types.UintKind, "uint"))
	enum, label, goType := to.t.Enum, to.t.Label, to.t.Go
	exact := and(integer, inRange(v, goType))
	var valid value
	switch to.t.Shape {
	case kubeschema.String:
		if valid = or(text, integer, boolean); text != yes {
			v = code("string(%s)", v)
		}
	case kubeschema.Quantity:
		valid = and(or(not(integer), exact), code("isQuantity(string(%s))", v))
	case kubeschema.Bool:
		valid = boolean
	case kubeschema.Int:
		valid = exact
	case kubeschema.IntOrString:
		valid = or(text, exact)
	case kubeschema.Float:
		valid = or(exact, is(types.DoubleKind, "double"))
	default:
		valid = or(not(integer), exact)
	}
	switch {
	case enum != nil:
		valid = and(valid, oneOf(named(code("string(%s)", v).text), enum))
	case label:
		valid = and(valid, code("!format.labelValue().validate(%s).hasValue()", v))
	case goType == reflect.TypeFor[[]byte]():
		valid = and(valid, code("%s.matches(%s)", v, quote(base64Pattern)))
	case goType != nil && to.t.Shape == kubeschema.String:
		c.refuse(r.at, "a policy cannot check that a computed value is a valid %s", goType.Name())
	}
	return choose(valid, v, failure("the value computed for %s is not valid there", to.name()))
}

const base64Pattern = `^[\r\n]*(([A-Za-z0-9+/][\r\n]*){4})*(([A-Za-z0-9+/][\r\n]*){2}(=|[A-Za-z0-9+/])[\r\n]*=[\r\n]*)?$`

func inRange(v value, goType reflect.Type) value {
	least, most := int64(-largestExact), int64(largestExact)
	if goType != nil && (goType.Kind() == reflect.Int32 || goType == reflect.TypeFor[intstr.IntOrString]()) {
		least, most = math.MinInt32, math.MaxInt32
	}
	return code("%[1]s >= %[2]d && %[1]s <= %[3]d", v, least, most)
}
