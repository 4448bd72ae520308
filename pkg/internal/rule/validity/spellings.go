package validity

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// spellingsAgree finds a field and its annotation that the API server compares.
func spellingsAgree(object *value) {
	r := object.report
	if r.isUpdate() && len(r.kind.PodPath) == 0 {
		// The API server compares them only on CREATE. An update of a pod template is
		// still checked, since the Pods that are made from it are new.
		return
	}
	for _, s := range r.kind.Spellings(object.t, object.node) {
		field := r.locator.Get(object.t, object.node, s.Field)
		other := r.locator.Get(object.t, object.node, s.Other)
		if s.Winner == kubeschema.NeitherWins && !field.IsNull() && !s.Agree(field, other) {
			r.problems = append(r.problems, problemAt(s.Field, fmt.Sprintf("disagrees with %s", s.Other), s.Other))
			r.redact("disagrees with another spelling of the same setting")
		}
	}
}
