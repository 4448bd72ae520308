package merge

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Lists remembers where the items of lists are, from one merge to the next. Its zero
// value is ready for use, and a nil one remembers nothing.
type Lists struct {
	byIdentity map[*kubeschema.Identity]*jsontree.ListIndexes[itemPositions]
}

// itemPositions has the places of a list's items by their identity. A list may have one twice, as env may have a name.
type itemPositions map[string][]int

// positions returns those of a list's items. They hold until the next call for a version of that list.
func (l *Lists) positions(identity *kubeschema.Identity, list *jsontree.Node) itemPositions {
	if len(list.Items()) == 0 {
		return nil
	}
	positions, missing := l.indexes(identity).For(list)
	if *positions == nil {
		*positions = make(itemPositions, len(missing))
	}
	first := len(list.Items()) - len(missing)
	for i, item := range missing {
		id := identity.Of(item)
		(*positions)[id] = append((*positions)[id], first+i)
	}
	return *positions
}

func (l *Lists) indexes(identity *kubeschema.Identity) *jsontree.ListIndexes[itemPositions] {
	if l == nil {
		return &jsontree.ListIndexes[itemPositions]{}
	}
	if l.byIdentity == nil {
		l.byIdentity = map[*kubeschema.Identity]*jsontree.ListIndexes[itemPositions]{}
	}
	if l.byIdentity[identity] == nil {
		l.byIdentity[identity] = &jsontree.ListIndexes[itemPositions]{}
	}
	return l.byIdentity[identity]
}
