package record

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// maxVisits bounds the list items and map entries that the records of one request make us
// look at. A forged record could otherwise use up the time of all the rules. The edits
// that are left when it is reached count as the user's own.
const maxVisits = 5_000_000

// finder follows the paths of edits. Unlike a merge.Locator it needs no schema, which may have
// gone with the rule that made the edit, and it suits lists that gain and lose items at every step.
type finder struct {
	visits int
	// lists has what is known of each long list that has been searched.
	lists map[*jsontree.Node]*searchedList
}

// searchedList is shared by the copies of a list that have the same items in the same places, or only the first of them.
type searchedList struct {
	first    *jsontree.Node
	searches int
	locator  merge.Locator
}

func (s *searchedList) index(t *kubeschema.Type, list *jsontree.Node, segment fieldpath.Segment) int {
	if index := s.locator.Index(t, s.first, segment); index < len(list.Items()) {
		return index
	}
	return -1
}

// A list gets an index if it has more items than longList, and has been searched more often than fewSearches.
const (
	longList    = 32
	fewSearches = 8
)

func (f *finder) isSpent() bool { return f.visits > maxVisits }

// index returns the place of the item that a segment names, or -1.
func (f *finder) index(t *kubeschema.Type, list *jsontree.Node, segment fieldpath.Segment) int {
	if len(list.Items()) > longList && t.Identity != nil && (len(segment.Tests) > 0 || t.HoldsPods) {
		known := f.searched(list)
		known.searches++
		if known.searches > fewSearches {
			return known.index(t, list, segment)
		}
	}
	f.visits += len(list.Items())
	earlier := 0
	for i, item := range list.Items() {
		if !names(t, segment, item) {
			continue
		}
		if earlier == segment.Nth {
			return i
		}
		earlier++
	}
	return -1
}

func (f *finder) searched(list *jsontree.Node) *searchedList {
	if f.lists == nil {
		f.lists = map[*jsontree.Node]*searchedList{}
	}
	if f.lists[list] == nil {
		f.lists[list] = &searchedList{first: list}
	}
	return f.lists[list]
}

// withEditedItem is withItem for an edit inside an item, which leaves the list's index true.
func (f *finder) withEditedItem(list *jsontree.Node, index int, item *jsontree.Node) *jsontree.Node {
	edited := withItem(list, index, item)
	f.passOnIndex(list, edited)
	return edited
}

// withoutItemAt removes an item. The list's index stays true if that is the last one, as it
// is each time when the items that rules added are taken out, from the last to the first.
// "same manifest" in the engine's BenchmarkRulesOnOneList shows the gain.
func (f *finder) withoutItemAt(list *jsontree.Node, index int) *jsontree.Node {
	edited := withItem(list, index, nil)
	if index == len(edited.Items()) {
		f.passOnIndex(list, edited)
	}
	return edited
}

func (f *finder) passOnIndex(list, edited *jsontree.Node) {
	if known := f.lists[list]; known != nil {
		delete(f.lists, list)
		f.lists[edited] = known
	}
}

// names reports whether a segment's tests are those of an item.
func names(t *kubeschema.Type, segment fieldpath.Segment, item *jsontree.Node) bool {
	if !segment.Matches(item) {
		return false
	}
	if t.Identity == nil {
		return true
	}
	// A container that had no name is found by its index, since Knative names it after we are called.
	hadNoName := len(t.Identity.Keys) == 1 && !t.Identity.Keys[0].Optional && len(segment.Tests) == 0
	return hadNoName || len(merge.ItemSegment(t, item).Tests) == len(segment.Tests)
}

// child returns the value that one segment leads to, or nil, and its type.
func (f *finder) child(t *kubeschema.Type, parent *jsontree.Node, segment fieldpath.Segment) (*kubeschema.Type, *jsontree.Node) {
	if !segment.Items() {
		return t.Child(segment.Key), parent.Get(segment.Key)
	}
	if i := f.index(t, parent, segment); i >= 0 {
		return t.Item(), parent.Items()[i]
	}
	return t.Item(), nil
}

// get returns the value at a path, or nil, and its type.
func (f *finder) get(t *kubeschema.Type, node *jsontree.Node, path fieldpath.Path) (*kubeschema.Type, *jsontree.Node) {
	for _, segment := range path {
		t, node = f.child(t, node, segment)
	}
	return t, node
}
