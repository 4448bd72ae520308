//go:build !unit

package oracle_test

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// withEachDropped finds the leaves and list items that wanted changes in sent and
// that kept does not have. It returns kept once for each, with that one edit made.
func withEachDropped(t *kubeschema.Type, sent, kept, wanted *jsontree.Node) []*jsontree.Node {
	switch {
	case jsontree.Equal(wanted, sent) || jsontree.Equal(wanted, kept):
		return nil
	case wanted.Kind() == jsontree.Object && len(wanted.Members())+len(sent.Members()) > 0:
		return withEachDroppedField(t, sent, kept, wanted)
	case wanted.Kind() == jsontree.Array && t.Identity != nil:
		return withEachDroppedItem(t, sent, kept, wanted)
	case t.Same(wanted, kept):
		return nil
	default:
		return []*jsontree.Node{wanted}
	}
}

func withEachDroppedField(t *kubeschema.Type, sent, kept, wanted *jsontree.Node) []*jsontree.Node {
	var results []*jsontree.Node
	for _, member := range sent.With(wanted.Members()...).Members() {
		key := member.Key
		if t.Drops(key, wanted.Get(key)) && t.Drops(key, kept.Get(key)) {
			continue
		}
		for _, value := range withEachDropped(t.Child(key), sent.Get(key), kept.Get(key), wanted.Get(key)) {
			results = append(results, kept.With(jsontree.Member{Key: key, Value: value}))
		}
	}
	return results
}

func withEachDroppedItem(t *kubeschema.Type, sent, kept, wanted *jsontree.Node) []*jsontree.Node {
	// Items that share an identity, or may have changed it, cannot be paired up. Such a list is one value.
	mayRename := hasOtherItem(t, sent, wanted) && hasOtherItem(t, wanted, sent)
	if mayRename || hasRepeats(t, sent) || hasRepeats(t, kept) || hasRepeats(t, wanted) {
		if len(kept.Items()) == len(wanted.Items()) && !slices.ContainsFunc(wanted.Items(), lacking(kept)) {
			return nil
		}
		return []*jsontree.Node{wanted}
	}
	var results []*jsontree.Node
	for i, item := range wanted.Items() {
		was, at := itemLike(t, sent, item), indexOf(t, kept, item)
		switch {
		case jsontree.Equal(was, item):
		case at < 0:
			results = append(results, jsontree.NewArray(slices.Insert(slices.Clone(kept.Items()), min(i, len(kept.Items())), item)...))
		case was == nil && !t.Item().Same(item, kept.Items()[at]):
			// The item that was kept may be another rule's, so a mixture of the two was never asked for.
			results = append(results, withItem(kept, at, item))
		case was != nil:
			for _, edited := range withEachDropped(t.Item(), was, kept.Items()[at], item) {
				results = append(results, withItem(kept, at, edited))
			}
		}
	}
	for i, item := range kept.Items() {
		if indexOf(t, sent, item) >= 0 && indexOf(t, wanted, item) < 0 {
			results = append(results, jsontree.NewArray(slices.Delete(slices.Clone(kept.Items()), i, i+1)...))
		}
	}
	return results
}

func lacking(list *jsontree.Node) func(*jsontree.Node) bool {
	return func(item *jsontree.Node) bool {
		return !slices.ContainsFunc(list.Items(), func(other *jsontree.Node) bool { return jsontree.Equal(item, other) })
	}
}

// hasOtherItem reports whether a list has an item whose identity is not in another.
func hasOtherItem(t *kubeschema.Type, list, other *jsontree.Node) bool {
	return slices.ContainsFunc(list.Items(), func(item *jsontree.Node) bool { return indexOf(t, other, item) < 0 })
}

func hasRepeats(t *kubeschema.Type, list *jsontree.Node) bool {
	for i, item := range list.Items() {
		if indexOf(t, list, item) != i {
			return true
		}
	}
	return false
}

func indexOf(t *kubeschema.Type, list, item *jsontree.Node) int {
	return slices.IndexFunc(list.Items(), func(other *jsontree.Node) bool { return t.Identity.Of(other) == t.Identity.Of(item) })
}

// itemLike returns the item of a list that has the identity of another, or nil.
func itemLike(t *kubeschema.Type, list, item *jsontree.Node) *jsontree.Node {
	if at := indexOf(t, list, item); at >= 0 {
		return list.Items()[at]
	}
	return nil
}

func withItem(list *jsontree.Node, index int, item *jsontree.Node) *jsontree.Node {
	items := slices.Clone(list.Items())
	items[index] = item
	return jsontree.NewArray(items...)
}

// survives reports whether the API server's reply has every value that edited
// adds to base. It silently drops a field that it lacks, and overwrites some others.
func survives(t *kubeschema.Type, base, edited, reply *jsontree.Node) bool {
	switch {
	case edited.IsNull() || jsontree.Equal(base, edited):
		return true
	case t.Shape == kubeschema.Quantity:
		// The API server rounds a quantity.
		return reply != nil
	case edited.IsScalar():
		return t.Same(edited, reply)
	}
	for _, member := range edited.Members() {
		key := member.Key
		// A Secret's stringData comes back as data.
		if key == "stringData" || t.Drops(key, member.Value) {
			continue
		}
		if !survives(t.Child(key), base.Get(key), member.Value, reply.Get(key)) {
			return false
		}
	}
	for i, item := range edited.Items() {
		if !survives(t.Item(), itemAt(base, i), item, itemAt(reply, i)) {
			return false
		}
	}
	return reply != nil || t.Shape != kubeschema.Struct
}

func itemAt(list *jsontree.Node, index int) *jsontree.Node {
	if index < len(list.Items()) {
		return list.Items()[index]
	}
	return nil
}
