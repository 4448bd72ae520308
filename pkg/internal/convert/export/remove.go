package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// follow returns the place that a path leads to, and the one before it. If the
// path ends in list items, they get the given name, unless that is "".
func (c *compiler) follow(at place, path fieldpath.Path, name expr) (end, parent place) {
	for i, segment := range path {
		parent = at
		switch {
		case !segment.Items():
			at = c.editableChild(at, segment.Key)
			if parent.t.Shape == kubeschema.Any {
				at.provided = and(at.provided, code("type($1) == map", parent.current.or("{}")))
			}
		case at.t.Shape != kubeschema.List:
			c.refuse(at.source, "a policy must know that this is a list; give the kind's CRD with --crd")
		case i == len(path)-1 && name != "":
			at = at.items(name, at.chosen(segment))
		default:
			at = at.items(at.itemName(), at.chosen(segment))
		}
	}
	return at, parent
}

// remove adds the operation that removes a value from its parent.
func (c *compiler) remove(at, parent place, key string) {
	if at.support.refilled {
		return
	}
	isWholeSpec := len(at.keys[0]) == 1 && at.t.Shape == kubeschema.Struct
	skipsItsCheck := isCheckedByParts(at.t) && at.support.check != nil
	if !at.support.removable || at.demands.Required || isWholeSpec || skipsItsCheck {
		c.refuse(at.source, "removing this: %s", cannotCheck)
		return
	}
	(&edit{compiler: c, place: &at, key: key}).check()
	c.holdIfFrozen(&at, absent)
	if key == "" {
		c.removeItems(parent, at, and(at.allowed, at.provided))
	} else {
		c.emit(removesValue, at, and(at.current.has(), at.allowed, at.provided), "")
	}
}

// removeItems removes some items of a list. All that one step removes from a list must go
// in one operation, since each removal moves the items after it.
func (c *compiler) removeItems(list, items place, condition expr) {
	loops := slices.Clone(items.loops)
	last := len(loops) - 1
	loops[last].filter = and(loops[last].filter, condition)
	for i := range c.step.operations {
		earlier := &c.step.operations[i]
		if earlier.effect == removesItems && earlier.pointer == list.pointer && slices.Equal(earlier.loops[:len(earlier.loops)-1], loops[:last]) {
			earlier.loops[last].filter = or(earlier.loops[last].filter, loops[last].filter)
			return
		}
	}
	items.loops, items.pointer = loops, list.pointer
	c.emit(removesItems, items, yes, "")
}
