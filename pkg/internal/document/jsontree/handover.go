package jsontree

import (
	"bytes"
	"context"
	"sync/atomic"
)

type handoverKey struct{}

// HandOver returns a context that carries a parsed tree, through an API that has room only for
// its text. The caller must not use the tree afterwards, since a tree belongs to one goroutine.
func HandOver(ctx context.Context, tree *Node) context.Context {
	var carried atomic.Pointer[Node]
	carried.Store(tree)
	return context.WithValue(ctx, handoverKey{}, &carried)
}

// TakeOrParse is Parse, except that its first caller gets the tree which the context carries, if that has the same text.
func TakeOrParse(ctx context.Context, data []byte) (*Node, error) {
	if carried, found := ctx.Value(handoverKey{}).(*atomic.Pointer[Node]); found {
		// A tree that has not been split would spare no scan.
		if tree := carried.Swap(nil); tree != nil && !tree.folded && bytes.Equal(tree.raw, data) {
			return tree, nil
		}
	}
	return Parse(data)
}
