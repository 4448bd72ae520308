package yamledit

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// entry is a member of a map or an item of a list, yet to be written.
type entry struct {
	jsontree.Member
	isItem bool
}

func entriesOf(value *jsontree.Node) []entry {
	var entries []entry
	for _, member := range value.Members() {
		entries = append(entries, entry{Member: member})
	}
	for _, item := range value.Items() {
		entries = append(entries, entry{jsontree.Member{Value: item}, true})
	}
	return entries
}

// gap is what changes between two entries that stay. At an end of the
// collection, previous or next is nil.
type gap struct {
	previous, next *node
	removed        []*node
	added          []entry
}

// gapList gathers the gaps of one collection, from top to bottom.
type gapList struct {
	gaps []gap
	gap
}

// keep closes the current gap at an entry that stays, or with nil at the end.
func (l *gapList) keep(n *node) {
	l.next = n
	if len(l.removed)+len(l.added) > 0 {
		l.gaps = append(l.gaps, l.gap)
	}
	l.gap = gap{previous: n}
}

func (e *editor) drop(l *gapList, n *node) {
	e.forget(n.Node)
	l.removed = append(l.removed, n)
}

// syncMembers edits the members that stay, and returns the gaps. New keys go last.
func (e *editor) syncMembers(n *node, before, after *jsontree.Node) []gap {
	var l gapList
	// given is what the text that stays gives for each key.
	given := make(map[string]*jsontree.Node, len(n.children))
	overridden := overriddenEntries(n)
	for _, child := range n.children {
		if yamlread.IsMerge(child.key) {
			if e.syncMerge(child, after, given) {
				l.keep(child)
			} else {
				e.drop(&l, child)
			}
			continue
		}
		key := yamlread.Key(child.key)
		if after.Get(key) == nil {
			e.drop(&l, child)
			continue
		}
		if own := overridden[child]; own != nil {
			e.sync(child, own, own) // Only its aliases may need to change.
		} else {
			given[key] = after.Get(key)
			e.sync(child, before.Get(key), after.Get(key))
		}
		l.keep(child)
	}
	for _, member := range after.Members() {
		if !jsontree.Equal(given[member.Key], member.Value) {
			l.added = append(l.added, entry{Member: member})
		}
	}
	l.keep(nil)
	return l.gaps
}

// overriddenEntries returns, with their own values, the entries of a map whose key
// comes again with another value. They do not count, so they stay as they were typed.
func overriddenEntries(n *node) map[*node]*jsontree.Node {
	overridden, last := map[*node]*jsontree.Node{}, map[string]*node{}
	for _, child := range slices.Backward(n.children) {
		key := yamlread.Key(child.key)
		if last[key] == nil {
			last[key] = child
		} else if own := yamlread.Value(child.Node); !jsontree.Equal(own, yamlread.Value(last[key].Node)) {
			overridden[child] = own
		}
	}
	return overridden
}

// syncMerge adds to given what a << key brings in, if it can stay. Keys below it
// can override what it brings, but nothing can take a key away.
func (e *editor) syncMerge(n *node, after *jsontree.Node, given map[string]*jsontree.Node) (stays bool) {
	sources := []*node{n}
	if n.Kind == yaml.SequenceNode {
		sources = n.children
	}
	var inherited []jsontree.Member
	for _, source := range slices.Backward(sources) {
		value := e.aliased(source.Node, yamlread.Value(source.Node))
		if value.Kind() != jsontree.Object {
			return false
		}
		inherited = append(inherited, value.Members()...)
	}
	for _, member := range inherited {
		if after.Get(member.Key) == nil || given[member.Key] != nil && !jsontree.Equal(member.Value, after.Get(member.Key)) {
			return false
		}
	}
	for _, member := range inherited {
		given[member.Key] = member.Value
	}
	for _, source := range sources {
		if source.Kind != yaml.AliasNode {
			value := yamlread.Value(source.Node)
			e.sync(source, value, value)
		}
	}
	return true
}

// syncItems edits the items that stay, and returns the gaps. Between two items
// that are known to stay, those that go are edited into those that come.
func (e *editor) syncItems(n *node, before, after *jsontree.Node) []gap {
	old, wanted := before.Items(), entriesOf(after)
	if len(old) != len(n.children) {
		return nil // A later << overrides this list, so its text does not count.
	}
	var l gapList
	i, j := 0, 0 // old[:i] has become wanted[:j].
	keepNext := func() {
		e.sync(n.children[i], old[i], wanted[j].Value)
		l.keep(n.children[i])
		i++
		j++
	}
	ends := jsontree.Pair{Before: len(old), After: len(wanted)}
	for _, survivor := range append(jsontree.Survivors(before, after), ends) {
		for i < survivor.Before && j < survivor.After {
			keepNext()
		}
		for ; i < survivor.Before; i++ {
			e.drop(&l, n.children[i])
		}
		l.added = wanted[j:survivor.After]
		j = survivor.After
		if survivor != ends {
			keepNext()
		}
	}
	l.keep(nil)
	return l.gaps
}
