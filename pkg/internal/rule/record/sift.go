package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// leadingBack returns, of some earlier and some new edits, those that lead back from a result to the user's
// own object. That leaves out what a guard held or another rule undid, and has the earlier edits that stay.
func (p *part) leadingBack(result *jsontree.Node, edits []Edit) []Edit {
	own := p.own
	u := undoer{finder: &finder{}, t: p.t, manifests: manifests{own}}
	isCancelled := func(edit Edit) bool { return u.isSameAt(edit.Path, own, result) }
	reached, found := u.undo(result, slices.DeleteFunc(slices.Clone(edits), isCancelled))
	if len(found) == len(edits) {
		return joinOverwrites(found)
	}

	// Where rules have rewritten each other's work, the edits that are left may not lead all the way.
	// What is missing is written as one step, in the name of the last rule that edited there.
	var authors fieldpath.Index[Author]
	for _, edit := range edits {
		authors.Add(edit.Path, edit.Author)
	}
	// What others have added to an injected container is in own, but is not the user's to get back.
	withoutAdditions, _ := p.setAside(own)
	isSetAside := func(path fieldpath.Path) bool {
		_, value := u.get(p.t, own, path)
		_, rest := u.get(p.t, withoutAdditions, path)
		return value != nil && rest == nil
	}
	var missing []Edit
	for _, edit := range new(Differ).Between(Author{}, p.t, own, own, reached) {
		there := authors.Overlapping(edit.Path)
		isOfThisPart := p.isTemplate() || p.history.partOf(edit.Path) == p
		if len(there) > 0 && isOfThisPart && p.canRecord(edit.Path) && !u.isSameAt(edit.Path, own, reached) && !isSetAside(edit.Path) {
			edit.Author = there[len(there)-1]
			missing = append(missing, edit)
		}
	}
	return joinOverwrites(slices.Concat(missing, found))
}

// isSameAt reports whether the result has the user's own value at a path or, for a list item, the user's own list.
func (u undoer) isSameAt(path fieldpath.Path, own, result *jsontree.Node) bool {
	last := path[len(path)-1]
	t, ownParent := u.get(u.t, own, path[:len(path)-1])
	_, parent := u.get(u.t, result, path[:len(path)-1])
	switch {
	case ownParent == nil || parent == nil:
		return false
	case last.Items():
		return jsontree.Equal(parent, ownParent)
	default:
		value, ownValue := parent.Get(last.Key), ownParent.Get(last.Key)
		return jsontree.Equal(value, ownValue) || t.Drops(last.Key, value) && t.Drops(last.Key, ownValue)
	}
}

// joinOverwrites makes one edit of two in which a rule overwrote its own value. A rule that
// notes who wrote last would otherwise lengthen the record with every update.
func joinOverwrites(edits []Edit) []Edit {
	var joined []Edit
	latest := map[fieldpath.ID]int{}
	for _, edit := range edits {
		id := edit.Path.ID()
		i, found := latest[id]
		if found && edit.Overwrites() && joined[i].Author == edit.Author && jsontree.Equal(joined[i].Value, edit.Was) {
			joined[i].Value = edit.Value
			continue
		}
		latest[id] = len(joined)
		joined = append(joined, edit)
	}
	return joined
}
