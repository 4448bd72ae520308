package guard

import (
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// Started keeps rules from cutting short a Job or a Pod that is already at work.
// A deadline counts from the start, so a new one may have passed long ago.
func (w Write) Started(mutated *jsontree.Node) *jsontree.Node {
	for _, limit := range w.Kind.WorkLimits(w.Stored) {
		path := []string{"spec", limit.Field}
		sent, edited := w.Sent.Get(path...), mutated.Get(path...)
		if limit.Tighter(edited, sent) && limit.Tighter(edited, w.Stored.Get(path...)) {
			mutated = mutated.Put(path, sent)
		}
	}
	return mutated
}
