package drift

import (
	"context"
	"fmt"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// judge works out what rules would still change in an object.
type judge struct {
	rules     *rule.Set
	trials    []trial
	leftovers *engine.Engine
	// isGone is as Scanner.IsGone.
	isGone func(rule string) bool
}

func newJudge(rules *rule.Set, options engine.Options) (*judge, error) {
	trials, err := newTrials(rules, options)
	if err != nil {
		return nil, err
	}
	leftovers, err := newLeftoverFinder(rules, options)
	return &judge{rules: rules, trials: trials, leftovers: leftovers}, err
}

// findings are what the rules make of one object.
type findings struct {
	changes []Change
	// failures say why rules failed on it.
	failures []string
	// unknownRules have made edits of it, but were not given, and may still exist.
	unknownRules sets.Set[string]

	// matched names the rules that are accounted for.
	matched sets.Set[string]
}

// examine runs the rules on two writes of an object, of which neither is sent anywhere.
//
// The first is an update that changes nothing. It shows what any write would bring, and
// what the guards would hold back. The second is the object's creation. It counts only for
// the rules that did not match the update, whose changes the object can get in no other way.
func (j *judge) examine(ctx context.Context, object *jsontree.Node) (*findings, error) {
	update, err := j.rules.Catalog().NewRequest(object, object)
	if err != nil {
		return nil, err
	}
	create, err := j.rules.Catalog().NewRequest(object, nil)
	if err != nil {
		return nil, err
	}
	writes := []struct {
		request *admissionv1.AdmissionRequest
		// need is what it takes to send such a write.
		need Need
	}{
		{request: update, need: NeedUpdate},
		{request: create, need: NeedRecreate},
	}
	found := &findings{matched: sets.New[string](), unknownRules: sets.New[string]()}
	for _, write := range writes {
		for _, trial := range j.trials {
			result, err := trial.engine.Mutate(ctx, write.request)
			if err != nil {
				return nil, err
			}
			if result.Fault != nil {
				return onlyFault(result.Fault), nil
			}
			for _, trace := range result.Trace {
				found.add(trace, trial.mode, write.need)
			}
			if write.request == update && trial.mode == v1alpha1.ModeEnforce {
				for _, edit := range result.Withdrawn {
					found.addWithdrawn(edit)
				}
			}
		}
	}
	return found, j.findLeftovers(ctx, update, found)
}

// onlyFault drops whatever was found before a fault, since the other rules' part is unknown.
func onlyFault(fault *engine.Fault) *findings {
	return &findings{failures: []string{fmt.Sprintf("internal %s fault: %s", fault.Kind, fault.Detail)}}
}

func (f *findings) add(trace engine.RuleTrace, mode v1alpha1.Mode, need Need) {
	if f.matched.Has(trace.Rule) {
		return
	}
	f.matched.Insert(trace.Rule)
	if trace.Outcome == engine.Failed {
		f.failures = append(f.failures, fmt.Sprintf("rule %s failed: %s", trace.Rule, trace.Reason))
		return
	}
	change := changeOf(trace, mode, need)
	if len(change.Paths) > 0 {
		f.changes = append(f.changes, change)
	}
}

func (f *findings) empty() bool { return len(f.changes)+len(f.failures)+len(f.unknownRules) == 0 }

// changeOf sums up a trace. need is for the edits that no guard held back.
func changeOf(trace engine.RuleTrace, mode v1alpha1.Mode, need Need) Change {
	change := Change{Rule: trace.Rule, Mode: mode, Paths: slices.Clone(trace.Paths)}
	if len(trace.Paths) > 0 {
		change.Needs = need
	}
	for _, hold := range trace.Held {
		if heldNeed, counts := guardNeeds[hold.Guard]; counts {
			change.Needs = greater(change.Needs, heldNeed)
			change.Paths = append(change.Paths, hold.Path)
		}
	}
	return change
}
