package clusterpolicy

import (
	"regexp"
	"sync"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// quantifier says how many of a list's items must pass a test.
type quantifier bool

const (
	someItem  quantifier = false
	everyItem quantifier = true
)

// membership translates AnyIn and its three siblings. Each side is a list, or else counts as a list of one.
func (c comparison) membership(howMany quantifier, wantsIn bool) func(key, value jmespath.Value) celsyntax.Expr {
	return func(key, value jmespath.Value) celsyntax.Expr {
		if text, isText := textOf(value); isText {
			value = c.listIn(text, wantsIn)
		}
		isList := key.Type.Shape == kubeschema.List
		switch shape := value.Type.Shape; {
		case value.IsAbsent(), key.Type.Shape.IsCollection() && !isList, shape == kubeschema.Map, shape == kubeschema.Struct:
			return celsyntax.Bool(false)
		case shape == kubeschema.Int || shape == kubeschema.Bool || shape == kubeschema.Float:
			if !isList || howMany == everyItem {
				return celsyntax.Bool(false)
			}
			value = jmespath.List([]jmespath.Value{value})
		}
		passes := func(item jmespath.Value) celsyntax.Expr {
			return celsyntax.Choose(c.isIn(item, value), celsyntax.Bool(wantsIn), celsyntax.Bool(!wantsIn))
		}
		switch {
		case !isList:
			return passes(key)
		case howMany == someItem && wantsIn:
			return c.intersects(key, value)
		case howMany == someItem:
			return some(key, value, passes)
		case !wantsIn:
			return celsyntax.Not(c.intersects(key, value))
		default:
			return celsyntax.Not(some(key, value, func(item jmespath.Value) celsyntax.Expr { return celsyntax.Not(passes(item)) }))
		}
	}
}

var numberRange = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[-+]?\d[\d.]*[A-Za-z]*!?-[-+]?\d[\d.]*[A-Za-z]*$`) })

// listIn returns the list that a constant string stands for. It is absent where Kyverno's operator is false whatever the key.
func (c comparison) listIn(text string, wantsIn bool) jmespath.Value {
	if numberRange().MatchString(text) {
		c.at.Refuse("a range such as "+text+" has no translation", "use GreaterThanOrEquals and LessThanOrEquals")
	}
	parsed, err := jsontree.Parse([]byte(text))
	switch {
	case err == nil && parsed.Kind() == jsontree.Array:
		if celsyntax.HasWildcard(text) {
			c.at.Refuse("in a list that is written as text, Kyverno takes wildcards now for patterns and now for text", "write the list in YAML")
		}
		return jmespath.Constant(parsed)
	case err == nil && !wantsIn:
		return jmespath.Absent()
	default:
		return jmespath.List([]jmespath.Value{jmespath.Constant(jsontree.NewString(text))})
	}
}

// some returns the test that an item of a list passes a test, which may use another value.
func some(list, other jmespath.Value, test func(item jmespath.Value) celsyntax.Expr) celsyntax.Expr {
	if list.Items != nil {
		var tests []celsyntax.Expr
		for _, item := range list.Items {
			tests = append(tests, item.Satisfies(test))
		}
		return celsyntax.Or(tests...)
	}
	name := jmespath.ItemName(list.Expr, other.Expr)
	return celsyntax.Exists(list.Expr, name, test(list.Item(celsyntax.Ident(name))))
}

// intersects starts from the side that the policy spells out, since "'a' in list" reads better than a loop.
func (c comparison) intersects(keys, values jmespath.Value) celsyntax.Expr {
	if keys.Items == nil && len(values.Items) > 0 && len(values.Items) <= 2 {
		keys, values = values, keys
	}
	return some(keys, values, func(item jmespath.Value) celsyntax.Expr { return c.isIn(item, values) })
}

// asString returns a scalar as Kyverno compares it in a list.
func asString(v jmespath.Value) celsyntax.Expr {
	if v.Type.Shape == kubeschema.String {
		return v.Expr
	}
	return celsyntax.Fold(celsyntax.Call("string", v.Expr))
}

// isIn tests one scalar. Kyverno takes each side for a pattern of the other. Here only the policy's own text is one.
func (c comparison) isIn(item, list jmespath.Value) celsyntax.Expr {
	if item.Type.Shape.IsCollection() || list.Type.Item().Shape.IsCollection() {
		c.at.Refuse("Kyverno compares maps and lists in a list by how Go prints them", "compare one of their fields")
		return celsyntax.Bool(false)
	}
	if item.IsFreeText || list.IsFreeText {
		c.note(noteAsText)
	}
	pattern, isText := textOf(item)
	switch {
	case list.Type.Shape != kubeschema.List:
		return c.isInText(item, list)
	case isText && celsyntax.HasWildcard(pattern):
		return some(list, item, func(other jmespath.Value) celsyntax.Expr { return celsyntax.Glob(asString(other), pattern) })
	case list.Constant() != nil:
		var patterns []string
		for _, constant := range list.Constant().Items() {
			patterns = append(patterns, constant.Text())
		}
		return celsyntax.Glob(asString(item), patterns...)
	case list.Items != nil || list.Type.Item().Shape != item.Type.Shape:
		return some(list, item, func(other jmespath.Value) celsyntax.Expr {
			if text, ok := textOf(other); ok {
				return celsyntax.Glob(asString(item), text)
			}
			return celsyntax.Equals(asString(other), asString(item))
		})
	default:
		return list.Contains(item)
	}
}

// isInText is isIn for a value that is computed, and is not known to be a list. A ConfigMap often holds one as JSON text.
func (c comparison) isInText(item, value jmespath.Value) celsyntax.Expr {
	text := asString(item)
	inText := celsyntax.Equals(value.Expr, text)
	if value.IsFreeText {
		inText = celsyntax.Or(inText, celsyntax.Fill("_1.startsWith('[') && _2 in json.unmarshal(_1)", value.Expr, text))
	}
	if value.Type.Shape == kubeschema.Any {
		return celsyntax.Fill("type(_1) == list ? _1.exists(listed, string(listed) == _2) : _3", value.Expr, text, inText)
	}
	return inText
}
