package jsontree

import "slices"

// Origins returns, for each item of an edited list, the item of the original
// list that it is or was made from, or nil if it is new.
func Origins(original, edited *Node) []*Node {
	before, after := original.Items(), edited.Items()
	if slices.EqualFunc(before, after, func(a, b *Node) bool { return a.lineage() == b.lineage() }) {
		return before
	}
	byLineage := make(map[*Node]*Node, len(before))
	for _, item := range before {
		byLineage[item.lineage()] = item
	}
	origins := make([]*Node, len(after))
	for i, item := range after {
		origins[i] = byLineage[item.lineage()]
	}
	return origins
}
