package drift

import (
	"context"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Need is what it takes to bring an object in line with a rule.
type Need string

// The values of Need.
const (
	NeedUpdate   Need = "update"   // Any write of the object will do.
	NeedRollout  Need = "rollout"  // Its pod template must change.
	NeedRecreate Need = "recreate" // A field is frozen, or the rule runs only on CREATE.
)

var risingNeeds = []Need{NeedUpdate, NeedRollout, NeedRecreate}

func greater(a, b Need) Need {
	if slices.Index(risingNeeds, b) > slices.Index(risingNeeds, a) {
		return b
	}
	return a
}

// guardNeeds leaves out GuardOwned and GuardClaimed: what those hold is to be changed in the owner.
var guardNeeds = map[engine.Guard]Need{
	engine.GuardRollout: NeedRollout,
	engine.GuardFrozen:  NeedRecreate, engine.GuardStarted: NeedRecreate, engine.GuardDependent: NeedRecreate,
}

// judge returns what each rule would still change in an object, and why any failed.
func (s *Scanner) judge(ctx context.Context, object *jsontree.Node) (changes []Change, failures []string, err error) {
	// An update that changes nothing shows what the guards would hold back. Only
	// then is creation tried, for the rules that did not match.
	seen := map[string]bool{}
	for _, write := range []struct {
		old  *jsontree.Node
		need Need
	}{{object, NeedUpdate}, {nil, NeedRecreate}} {
		request, err := s.catalog.NewRequest(object, write.old)
		if err != nil {
			return nil, nil, err
		}
		for _, trial := range s.trials {
			result, err := trial.engine.Mutate(ctx, request)
			if err != nil {
				return nil, nil, err
			}
			if result.Fault != nil {
				return nil, []string{"internal " + string(result.Fault.Kind) + " fault: " + result.Fault.Detail}, nil
			}
			for _, trace := range result.Trace {
				if seen[trace.Rule] {
					continue
				}
				seen[trace.Rule] = true
				if trace.Outcome == engine.Failed {
					failures = append(failures, fmt.Sprintf("rule %s failed: %s", trace.Rule, trace.Reason))
				} else if change := changeOf(trace, trial.mode, write.need); change.Needs != "" {
					changes = append(changes, change)
				}
			}
		}
	}
	return changes, failures, nil
}

// changeOf sums up a trace. need is for the edits that no guard held back.
func changeOf(trace engine.RuleTrace, mode v1alpha1.Mode, need Need) Change {
	change := Change{Rule: trace.Rule, Mode: mode, Paths: slices.Clone(trace.Paths)}
	if len(trace.Paths) > 0 {
		change.Needs = need
	}
	for _, hold := range trace.Held {
		if need, ok := guardNeeds[hold.Guard]; ok {
			change.Needs, change.Paths = greater(change.Needs, need), append(change.Paths, hold.Path)
		}
	}
	return change
}
