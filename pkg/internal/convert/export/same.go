package export

import (
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// same is kubeschema.Type.Same. The API server has filled in and tidied all that the
// rules did not touch, so only a quantity can differ there and be the same.
func (c *compiler) same(t *kubeschema.Type, r *reach, v, stored value) value {
	return or(equal(v, stored), c.sameLoosely(t, r, v, stored))
}

// sameLoosely tests two values that are not equal.
func (c *compiler) sameLoosely(t *kubeschema.Type, r *reach, v, stored value) value {
	return and(not(v.isNull()), not(stored.isNull()), c.sameValues(t, r, v.known(), stored.known()))
}

func (c *compiler) sameValues(t *kubeschema.Type, r *reach, v, stored value) value {
	if r == nil && (!c.everyQuantity || !holds(t, kubeschema.Quantity)) || c.tooDeep(nil) {
		return no
	}
	switch t.Shape {
	case kubeschema.Quantity:
		if c.kind.Builtin && r == nil {
			return code("quantity(%s) == quantity(%s)", v, stored)
		}
		return code("[%[1]s, %[2]s].all(q, isQuantity(string(q))) && quantity(string(%[1]s)) == quantity(string(%[2]s))", v.dyn(), stored.dyn())
	case kubeschema.List:
		return c.sameParts(v, stored, false, func(_, v, stored value) value { return c.sameValues(t.Elem, r.item(), v, stored) })
	case kubeschema.Map:
		return c.sameParts(v, stored, true, func(_, v, stored value) value { return c.sameValues(t.Elem, r.anyField(), v, stored) })
	case kubeschema.Struct:
		return c.sameFields(t, r, v, stored)
	default:
		return no
	}
}

// sameParts compares the items of two lists or, if keyed, the entries of two maps.
func (c *compiler) sameParts(v, stored value, keyed bool, loosely func(key, v, stored value) value) value {
	var loose value
	all := c.eachEntry(v, "all", func(key, part value) value {
		alike := c.each(code("[%s[%s]]", stored, key), "all", func(other value) value {
			loose = loosely(key, part.known(), other)
			return or(equal(part, other), loose)
		})
		if keyed {
			return and(code("%s in %s", key, stored), alike)
		}
		return alike
	})
	if loose == no {
		return no
	}
	return and(code("%s.size() == %s.size()", v, stored), all)
}

func (c *compiler) sameFields(t *kubeschema.Type, r *reach, v, stored value) value {
	loosely := func(key, v, stored value) value {
		return byField(t, key, func(name string) value { return c.sameValues(t.Child(name), r.field(name), v, stored) })
	}
	dropped := func(key, v, stored value) value {
		return byField(t, key, func(name string) value {
			if t.Fields[name].Alias {
				return yes
			}
			if zero := zeroOf(t, name); zero != null && r.field(name).has(zeroed|rewritten|shrunk) {
				return and(equal(v, zero), or(stored.isNull(), isDefault(t.Fields[name], stored)))
			}
			return no
		})
	}
	filled := func(key, stored value) value {
		return byField(t, key, func(name string) value {
			if t.Fields[name].Alias {
				return yes
			}
			if r.has(fresh) || r.field(name).open() {
				return isDefault(t.Fields[name], stored)
			}
			return no
		})
	}
	if k := named("k"); dropped(k, k, stored.nullable()) == no && filled(k, stored) == no {
		return c.sameParts(v, stored, true, loosely)
	}
	given := c.eachEntry(v, "all", func(key, field value) value {
		return c.let("other", stored.at(key), func(other value) value {
			loose := and(not(other.isNull()), loosely(key, field.known(), other.known()))
			return or(equal(field, other), dropped(key, field, other), loose)
		})
	})
	return and(given, c.eachEntry(stored, "all", func(key, field value) value {
		return or(code("%s in %s", key, v), field.isNull(), filled(key, field))
	}))
}

func byField(t *kubeschema.Type, key value, test func(name string) value) value {
	var cases []entry
	for _, name := range fieldNames(t) {
		cases = append(cases, entry{name, test(name)})
	}
	return dispatch(key, cases, no)
}

// isDefault tests whether the API server would have given an absent field this value.
func isDefault(field *kubeschema.Field, stored value) value {
	switch {
	case !field.Defaulted:
		return no
	case field.Default == nil:
		return yes
	default:
		return equal(stored, literal(field.Default))
	}
}
