package export

import (
	"slices"
	"strconv"
)

// scope names the variables of comprehensions by their depth, so that none
// hides another, and so that equal code has equal text.
type scope struct{ depth int }

// enter returns variables that are valid until leave is called.
func (s *scope) enter(first, second string) (a, b value, leave func()) {
	s.depth++
	suffix := strconv.Itoa(s.depth)
	return named(first + suffix), named(second + suffix), func() { s.depth-- }
}

// let evaluates v once, unless it is so short that repeating it reads better.
func (s *scope) let(name string, v value, body func(value) value) value {
	const short = 32
	if len(v.text) <= short && (v.dynamic || v == null) {
		return body(v)
	}
	bound, _, leave := s.enter(name, "")
	defer leave()
	bound.present = v.present
	return bind(bound.text, v, body(bound))
}

// each calls a macro such as map or all on the items of a list.
func (s *scope) each(items value, macro string, body func(item value) value) value {
	item, _, leave := s.enter("item", "")
	defer leave()
	return code("%s.%s(%s, %s)", items, macro, item, body(item))
}

// eachIndexed is each for a macro that also has the index.
func (s *scope) eachIndexed(items value, macro string, body func(index, item value) value) value {
	index, item, leave := s.enter("i", "item")
	defer leave()
	return code("%s.%s(%s, %s, %s)", items, macro, index, item, body(index, item))
}

// eachEntry is each for the keys and values of a map.
func (s *scope) eachEntry(m value, macro string, body func(key, v value) value) value {
	key, v, leave := s.enter("k", "v")
	defer leave()
	return code("%s.%s(%s, %s, %s)", m, macro, key, v, body(key, v.nullable()))
}

// mapItems replaces each item of a list, and removes it if that gives null.
func (s *scope) mapItems(items value, replace func(item value) value) value {
	var replaced value
	all := s.each(items, "map", func(item value) value {
		replaced = replace(item).dyn()
		return replaced
	})
	if replaced.present {
		return all
	}
	return withoutNulls(all)
}

// mapItemsButNulls is mapItems for a list whose null items must stay as they are.
func (s *scope) mapItemsButNulls(items value, replace func(item value) value) value {
	var replaced value
	all := s.each(items, "map", func(item value) value {
		if replaced = replace(item); replaced.present {
			return choose(item.nullable().isNull(), null, replaced)
		}
		return choose(item.nullable().isNull(), code("[%s]", item), list(replaced))
	})
	if replaced.present {
		return all
	}
	return code("%s.map(e, e.size() > 0, e[0])", all)
}

// mapKeys makes a map with an entry for each key of a or b, which may be absent.
func (s *scope) mapKeys(a, b value, entries func(key value) value) value {
	index, key, leave := s.enter("i", "k")
	defer leave()
	keys := code("%[1]s.map(k, k) + %[2]s.filter(k, !(k in %[1]s))", a.or(emptyMap), b.or(emptyMap))
	return code("%s.transformMapEntry(%s, %s, %s)", keys, index, key, entries(key))
}

// dispatch chooses among cases by a key. Cases with the same code share it.
func dispatch(key value, cases []entry, otherwise value) value {
	var distinct []value
	keys := map[value][]string{}
	for _, c := range cases {
		if keys[c.value] == nil && c.value != otherwise {
			distinct = append(distinct, c.value)
		}
		keys[c.value] = append(keys[c.value], c.key)
	}
	for _, v := range slices.Backward(distinct) {
		if test := oneOf(key, keys[v]); otherwise == no {
			otherwise = and(test, v)
		} else {
			otherwise = choose(test, v, otherwise)
		}
	}
	return otherwise
}
