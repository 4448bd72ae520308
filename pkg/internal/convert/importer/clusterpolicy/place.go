package clusterpolicy

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/jmespath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// maxDepth is how far a patch can go into the object. The work for a place grows much faster than its depth.
const maxDepth = 32

// items are some list items of the object.
type items struct {
	// path has [*] for each list, and ends with one. It is empty for the object itself.
	path fieldpath.Path
	// variables has the name in CEL of each list's item, or "" for one that has none.
	variables []string
}

// below returns the items at a path below these, the innermost of which is to have a name.
func (i items) below(path fieldpath.Path, variable string) items {
	variables := slices.Clone(i.variables)
	for _, segment := range path {
		if segment.Items() {
			variables = append(variables, "")
		}
	}
	variables[len(variables)-1] = variable
	return items{path: i.path.Join(path...), variables: variables}
}

// place is where a walk of a patch has got to in the object.
type place struct {
	// items are those that the walk has last entered, and keys lead on from each.
	items items
	keys  []string
	// when is what the walk has asked of the items on its way.
	when []celsyntax.Expr
	// value is what the object has here.
	value jmespath.Value
	t     *kubeschema.Type
	// isPlainPath is set if the keys of a strategic merge that lead here are the object's own, so that {{ @ }} finds the value.
	isPlainPath bool
}

func (c *converter) topOfObject() place { return place{value: c.object(), t: c.objectType} }

func (p place) child(key string) place {
	p.keys, p.value, p.t = append(slices.Clip(p.keys), key), p.value.Field(key), p.t.Child(key)
	return p
}

// key returns the last key, for a message.
func (p place) key() string {
	keys := p.mapKeys()
	if len(keys) == 0 {
		return "the object"
	}
	return keys[len(keys)-1]
}

func (p place) mapKeys() []string { return slices.Concat(p.items.path.MapKeys(), p.keys) }

// enter goes into the items of the list here, and gives each a name.
func (p place) enter(variable string) place {
	p.items = p.items.below(fieldpath.Of(p.keys...).Join(fieldpath.Segment{}), variable)
	p.keys, p.value, p.t = nil, p.value.Item(celsyntax.Ident(variable)), p.t.Item()
	p.isPlainPath = false
	return p
}

// enterEach is enter for items that no loop runs over.
func (p place) enterEach() place {
	return p.enter(variablePrefix + "item" + strconv.Itoa(len(p.items.variables)))
}

// enterElement goes into the element of a loop, if that is an item of the list here.
func (p place) enterElement(l loop) (place, bool) {
	element := p.enter(l.element)
	return element, element.items.path.Equal(l.items.path) && slices.Equal(element.items.variables, l.items.variables)
}

func (p place) where(tests ...celsyntax.Expr) place {
	p.when = slices.Concat(p.when, tests)
	return p
}

// takesEmptyForAbsent reports whether {} or [] here means no more than no value. In a
// custom kind it may mean a lot, as an Application's "automated: {}" does to Argo CD.
func (p place) takesEmptyForAbsent() bool {
	return p.value.IsValidated && p.t.Shape != kubeschema.Any && !p.t.Significant
}

// isListWithoutIdentity reports whether a rule writes the list here as one value, and not item by item.
func (p place) isListWithoutIdentity() bool {
	return p.t.Shape == kubeschema.List && p.t.Identity == nil
}
