package clusterpolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// maxNesting is how deep loops may nest.
const maxNesting = 4

// loop is an entry of a foreach. If its list is made of several of the object's, there is one for each.
type loop struct {
	// element and index are the names of its variables in CEL, until a step has been made of an edit.
	element, index string
	// list gives all the elements of the entry.
	list jmespath.Value
	// when are its preconditions.
	when []celsyntax.Expr
	// items is where the elements are kept. It has no path if they are computed.
	items items
	// filter is what the list's expression asks of those items.
	filter celsyntax.Expr
	// hasIndex is set if the index of an element is its index in the object's own list.
	hasIndex     bool
	isDescending bool
	isAscending  bool
}

// The variables of loops and of list items start with a character that no name in CEL does, so no other variable can hide one.
const variablePrefix = "@"

func isLoopVariable(name string) bool { return strings.HasPrefix(name, variablePrefix) }

func usesLoopVariable(e celsyntax.Expr) bool {
	return isLoopVariable(e.AsIdent()) || slices.ContainsFunc(celsyntax.Children(e), usesLoopVariable)
}

func (c *converter) foreach(scope jmespath.Scope, entry draft.Field, outer []loop) {
	entry.Only("list", "order", "context", "preconditions", "patchStrategicMerge", "patchesJson6902", "foreach")
	if len(outer) == maxNesting {
		entry.Refuse("loops can nest at most "+strconv.Itoa(maxNesting)+" deep", byHand)
		return
	}
	list := scope.Query(entry.Get("list"), nil).Resolved()
	switch shape := list.Type.Shape; {
	case list.IsAbsent():
		return
	case list.Expr == nil || shape != kubeschema.List && shape != kubeschema.Any:
		entry.Get("list").Refuse("this is not a list", "move the patch out of the loop")
		return
	case !list.IsNullIfAbsent:
		c.noteAbsence(list.IsPresent())
	}
	depth, order := strconv.Itoa(len(outer)), entry.Get("order").Text()
	base := loop{
		element: variablePrefix + "element" + depth, index: variablePrefix + "index" + depth, list: list,
		filter: celsyntax.Bool(true), isDescending: order == "Descending", isAscending: order == "Ascending",
	}
	for _, l := range c.loopsOver(scope, entry.Get("list"), base, outer) {
		element := func() jmespath.Value { return c.elementOf(l) }
		index := func() jmespath.Value { return jmespath.Of(celsyntax.Ident(l.index), jmespath.Shaped(kubeschema.Int)) }
		inner := scope.With("element", element).With("element"+depth, element).With("elementIndex", index).With("elementIndex"+depth, index)
		inner = c.withContext(inner, entry.Get("context"), true)
		preconditions := c.conditions(inner, entry.Get("preconditions"))
		if !celsyntax.IsFalse(preconditions) {
			l.when = celsyntax.Conjuncts(preconditions)
			c.body(inner, entry, append(slices.Clip(outer), l))
		}
	}
}

func (c *converter) elementOf(l loop) jmespath.Value {
	element := l.list.Item(celsyntax.Ident(l.element))
	if len(l.items.path) > 0 {
		element.Type = c.objectType.At(l.items.path)
	}
	return element
}

// loopsOver returns a loop for each of the object's lists that an expression takes
// its elements from. If it cannot tell which those are, it returns the loop as it is.
func (c *converter) loopsOver(scope jmespath.Scope, list draft.Field, base loop, outer []loop) []loop {
	places := scope.Places(list)
	if len(places) == 0 || base.list.Type.Item().Shape == kubeschema.List {
		return []loop{base}
	}
	var loops []loop
	for _, place := range places {
		from, rest, ok := startOf(place.Path, outer)
		if !ok {
			return []loop{base}
		}
		l := base
		l.items = from.below(rest, base.element)
		if shape := c.objectType.At(l.items.path[:len(l.items.path)-1]).Shape; shape != kubeschema.List && shape != kubeschema.Any {
			return []loop{base}
		}
		l.hasIndex = len(places) == 1 && place.Filter == nil && len(l.items.variables) == len(from.variables)+1
		if place.Filter != nil {
			l.filter = place.Filter(c.elementOf(l))
		}
		loops = append(loops, l)
	}
	return loops
}

// startOf takes the variable off the start of a path, if that is the object or the element of a loop over its items.
func startOf(path fieldpath.Path, outer []loop) (from items, rest fieldpath.Path, ok bool) {
	if len(path) > 2 && path[0].Key == "request" && path[1].Key == "object" {
		return items{}, path[2:], true
	}
	for depth, l := range outer {
		isNamed := path[0].Key == "element"+strconv.Itoa(depth) || path[0].Key == "element" && depth == len(outer)-1
		if isNamed && len(l.items.path) > 0 && len(path) > 1 {
			return l.items, path[1:], true
		}
	}
	return items{}, path[1:], path[0].Key == "target" && len(path) > 1
}
