package guard

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Frozen holds back the edits of immutable fields, for which the API server would refuse
// an update. An edit that only gives such a field the value that is stored may stay.
func (w Write) Frozen(mutated *jsontree.Node) *jsontree.Node {
	switch {
	case w.Kind.Subresource != "":
		// Here the request may itself change what rules may not, such as the counters in a status.
		w.OldObject = w.Object
	case w.OldObject == nil:
		return mutated
	default:
		w.OldObject = w.oldObjectAsSpelt(mutated)
	}
	top := place{t: w.Type, policy: kubeschema.Mutable, exceptions: w.Kind.Frozen}
	return w.restrict(top, values{object: w.Object, mutated: mutated, oldObject: w.OldObject})
}

// oldObjectAsSpelt returns oldObject with the spellings that the API server folded
// away, where the rules use them for the value that it has. An immutable Secret
// stores as data what a rule wrote as stringData, and must get that again.
func (w Write) oldObjectAsSpelt(mutated *jsontree.Node) *jsontree.Node {
	oldObject := w.OldObject
	for _, spelling := range w.Kind.Spellings(w.Type, mutated) {
		if !spelling.Folded {
			continue
		}
		stored := w.OldObject.Get(spelling.Field.MapKeys()...)
		written := mutated.Get(spelling.Other.MapKeys()...)
		if stored != nil && written != nil && spelling.Agree(stored, written) {
			oldObject = oldObject.Put(spelling.Other.MapKeys(), written)
		}
	}
	return oldObject
}
