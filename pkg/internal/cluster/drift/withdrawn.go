package drift

import (
	"context"
	"slices"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// newLeftoverFinder returns an engine with no rules, which therefore withdraws every recorded edit.
func newLeftoverFinder(rules *rule.Set, options engine.Options) (*engine.Engine, error) {
	none, err := rule.NewSet(rules.Catalog())
	options.Recording = engine.FollowRecord
	return engine.New((*engine.Rules)(none), options), err
}

// findLeftovers adds the object's edits whose rules are in Audit mode, or are not among the rules at all.
func (j *judge) findLeftovers(ctx context.Context, update *admissionv1.AdmissionRequest, found *findings) error {
	result, err := j.leftovers.Mutate(ctx, update)
	if err != nil {
		return err
	}
	for _, edit := range result.Withdrawn {
		r := j.rules.Rule(edit.Rule)
		switch {
		case j.rules.IsBroken(edit.Rule):
			// Its edits stay until it is mended or deleted.
		case r == nil && (j.isGone == nil || !j.isGone(edit.Rule)):
			found.unknownRules.Insert(edit.Rule)
		case r == nil || r.Audits():
			found.addWithdrawn(edit)
		}
	}
	return nil
}

// addWithdrawn adds an edit that is no longer made to the others of its rule.
func (f *findings) addWithdrawn(edit engine.Withdrawn) {
	need, counts := guardNeeds[edit.HeldBy]
	if edit.HeldBy == "" {
		need, counts = NeedUpdate, true
	}
	if !counts {
		return
	}
	i := slices.IndexFunc(f.changes, func(change Change) bool { return change.Withdrawn && change.Rule == edit.Rule })
	if i < 0 {
		i = len(f.changes)
		f.changes = append(f.changes, Change{Rule: edit.Rule, Mode: v1alpha1.ModeEnforce, Withdrawn: true})
	}
	f.changes[i].Needs = greater(f.changes[i].Needs, need)
	f.changes[i].Paths = append(f.changes[i].Paths, edit.Path)
}
