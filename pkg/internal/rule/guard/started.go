package guard

import (
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Started holds back the edits that would cut short a Job or a Pod that is already at work.
// A deadline counts from the start, so a new one may have passed long ago.
func (w Write) Started(mutated *jsontree.Node) *jsontree.Node {
	for _, limit := range w.Kind.WorkLimits(w.OldObject) {
		path := []string{"spec", limit.Field}
		// A rule can keep an update from loosening a limit, so it may go as far as the tighter of the two.
		floor := w.Object.Get(path...)
		if old := w.OldObject.Get(path...); limit.Tighter(old, floor) {
			floor = old
		}
		if limit.Tighter(mutated.Get(path...), floor) {
			mutated = mutated.Put(path, floor)
		}
	}
	return mutated
}
