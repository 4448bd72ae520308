package drift

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// Need is what it takes to bring an object in line with a rule.
type Need string

// The values of Need.
const (
	NeedUpdate   Need = "update"   // Any write of the object will do.
	NeedRollout  Need = "rollout"  // Its pod template must change.
	NeedRecreate Need = "recreate" // A field is immutable, or the rule runs only on CREATE.
)

var risingNeeds = []Need{NeedUpdate, NeedRollout, NeedRecreate}

func greater(a, b Need) Need {
	if slices.Index(risingNeeds, b) > slices.Index(risingNeeds, a) {
		return b
	}
	return a
}

// guardNeeds says what it takes to make an edit that a guard has held back. It leaves out
// GuardOwned and GuardClaimed: those edits are to be made in the owner, which is reported itself.
var guardNeeds = map[engine.Guard]Need{
	engine.GuardRollout:   NeedRollout,
	engine.GuardFrozen:    NeedRecreate,
	engine.GuardStarted:   NeedRecreate,
	engine.GuardDependent: NeedRecreate,
}
