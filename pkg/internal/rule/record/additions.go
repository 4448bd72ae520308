package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Additions are what others have added to containers that a rule injected, as kubectl set env
// does, or a later webhook. The rule must not find such a container, or it could never renew
// it. So the additions are set aside until the rule injects it again, and go with it otherwise.
type Additions []addition

type addition struct {
	part *part
	// list leads from the part.
	list     []string
	listType *kubeschema.Type
	// container has a name and the additions.
	container *jsontree.Node
}

// setAside returns own without what is left of injected containers. It knows
// them by their image, which is ours and so has been taken out.
func (p *part) setAside(own *jsontree.Node) (*jsontree.Node, Additions) {
	var additions Additions
	for _, key := range []string{kubeschema.InitContainers, kubeschema.AppContainers} {
		path := []string{"spec", key}
		list, sent := own.Get(path...), p.object.Get(path...)
		if list == sent {
			continue
		}
		items := slices.Clone(list.Items())
		for i, origin := range jsontree.Origins(sent, list) {
			if origin.Get("image") != nil && items[i].Get("image") == nil && p.injects(items[i]) {
				additions = append(additions, addition{p, path, p.t.Child(path...), items[i]})
				items[i] = nil
			}
		}
		own = own.Put(path, list.WithItems(withoutNils(items)))
		if len(list.Items()) > 0 && len(own.Get(path...).Items()) == 0 {
			own = own.Put(path, nil)
		}
	}
	return own, additions
}

// injects reports whether some edit adds a container of this one's name, alone or with its list.
func (p *part) injects(container *jsontree.Node) bool {
	isIt := func(added *jsontree.Node) bool {
		return added.Get("image") != nil && jsontree.Equal(added.Get("name"), container.Get("name"))
	}
	return slices.ContainsFunc(p.edits, func(edit Edit) bool {
		return edit.Was == nil && (isIt(edit.Value) || slices.ContainsFunc(edit.Value.Items(), isIt))
	})
}

// Restore gives its additions back to each container that a rule has just injected. That is
// done while the rules still run, so that nothing in the object escapes them.
func (a Additions) Restore(before, after *jsontree.Node) *jsontree.Node {
	if len(a) == 0 {
		return after
	}
	h := a[0].part.history
	holdersBefore := h.holders(before)
	return h.edit(after, func(p *part, holder *jsontree.Node) *jsontree.Node {
		// The additions are in the order of their parts.
		for ; len(a) > 0 && a[0].part == p; a = a[1:] {
			holder = a[0].restore(holdersBefore[p.index], holder)
		}
		return holder
	})
}

func (a addition) restore(before, after *jsontree.Node) *jsontree.Node {
	isIt := func(container *jsontree.Node) bool {
		return jsontree.Equal(container.Get("name"), a.container.Get("name"))
	}
	list := after.Get(a.list...)
	i := slices.IndexFunc(list.Items(), isIt)
	if i < 0 || slices.ContainsFunc(before.Get(a.list...).Items(), isIt) {
		return after
	}
	return after.Put(a.list, withItem(list, i, fillIn(a.listType.Item(), list.Items()[i], a.container)))
}

// fillIn returns value with the fields and the list items of more that it lacks.
func fillIn(t *kubeschema.Type, value, more *jsontree.Node) *jsontree.Node {
	switch {
	case value.IsNull():
		return more
	case value.Kind() == jsontree.Object:
		isTaken := func(key string) bool { return value.Get(key) != nil }
		var changes []jsontree.Member
		for _, m := range more.Members() {
			if isTaken(m.Key) || !slices.ContainsFunc(t.Rivals(m.Key), isTaken) {
				changes = append(changes, jsontree.Member{Key: m.Key, Value: fillIn(t.Child(m.Key), value.Get(m.Key), m.Value)})
			}
		}
		return value.With(changes...)
	case value.Kind() == jsontree.Array && t.Identity != nil:
		has, further := t.Identity.KeyItems(value), t.Identity.KeyItems(more)
		var items []*jsontree.Node
		for _, id := range has.IDs {
			items = append(items, fillIn(t.Item(), has.Get(id), further.Get(id)))
		}
		for _, id := range further.IDs {
			if !has.Has(id) {
				items = append(items, further.Get(id))
			}
		}
		return value.WithItems(items)
	default:
		return value
	}
}
