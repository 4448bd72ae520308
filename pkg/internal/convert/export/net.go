package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// cancels reports whether rules may add something to the value and then remove it.
func (r *reach) cancels() bool {
	return r != nil && (r.has(removed) && r.has(grown) && r.has(shrunk) || r.items.cancels() ||
		slices.ContainsFunc(r.keys(), func(key string) bool {
			field := r.fields[key]
			return field.has(removed) && field.has(cleared) && (field.has(written) || r.has(rewritten)) || field.cancels()
		}))
}

// net is merge.Net: it drops the parents that such edits leave behind.
func (c *compiler) net(t *kubeschema.Type, r *reach, before, after value) value {
	switch {
	case !r.cancels():
		return after
	case r.shape(t) != kubeschema.List:
		return c.netFields(t, r, before, after)
	case t.Identity == nil || !r.items.cancels():
		return after
	}
	return choose(after.isNull(), after, c.mapItems(after, func(item value) value {
		namesakes := c.each(before.or(emptyList), "filter", func(old value) value { return equal(c.idOf(t, old), c.idOf(t, item)) })
		return c.let("was", code("(%s + [dyn(null)])[0]", namesakes).nullable(), func(old value) value {
			return c.net(t.Item(), r.items, old, item).known()
		})
	}))
}

func (c *compiler) netFields(t *kubeschema.Type, r *reach, before, after value) value {
	var entries []entry
	for _, key := range r.keys() {
		field, child := r.fields[key], t.Child(key)
		kept := c.net(child, field, before.get(key), after.get(key))
		if field.cancels() && field.has(fresh) && !child.Significant {
			if field.has(blank) {
				c.refuse(nil, "%q may be written empty, or be filled and then emptied, and CEL cannot tell which", key)
			}
			kept = c.let("net", kept, func(v value) value {
				return choose(and(before.get(key).isNull(), or(equal(v, emptyMap), equal(v, emptyList))), null, v)
			})
		}
		if kept != after.get(key) {
			entries = append(entries, entry{key, kept})
		}
	}
	if entries == nil {
		return after
	}
	return choose(after.is("map"), after.known().with(entries...), after)
}
