package draft

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

const notePasses = "A condition here also sees what a later step writes, since rules run until the object settles."

// noteLaterWrites tells of a condition that reads what a later step writes. Package rerun refuses a policy
// if it finds an object on which that matters. But it only searches, and so cannot promise that there is none.
func noteLaterWrites(mutations []*mutation) {
	for i, m := range mutations {
		var later []step
		for _, other := range mutations[i+1:] {
			if m.sharesKind(other) {
				later = append(later, other.steps...)
			}
		}
		seesLater := changes(writing(later), m.whenReads)
		for j, s := range m.steps {
			if len(s.when) > 0 && changes(writing(slices.Concat(m.steps[j+1:], later)), s.reads) {
				seesLater = true
			}
		}
		if seesLater {
			m.notes = append(m.notes, notePasses)
		}
	}
}

// writing leaves out the steps that remove. To read a value and then remove it is how a rule moves one, and is harmless.
func writing(steps []step) []step {
	return slices.DeleteFunc(slices.Clone(steps), func(s step) bool { return s.action == rule.ActionRemove })
}
