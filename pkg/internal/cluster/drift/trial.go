package drift

import (
	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// trial is rules that are run together, all as if they were enforced.
type trial struct {
	engine *engine.Engine
	// mode is that of the rules as they were written.
	mode v1alpha1.Mode
}

// newTrials returns a trial of the enforced rules, and then one for each rule in Audit mode.
//
// A rule in Audit mode is enforced in its trial, so that the guards say what its change
// would take. It is alone there, so that no other rule sees a change that is never made.
// A rule that reads the user is in no trial, since no object records who wrote it.
func newTrials(rules *rule.Set, options engine.Options) ([]trial, error) {
	var enforced, audited []*rule.Rule
	for _, r := range rules.ObjectRules() {
		if r.ReadsUser() {
			continue
		}
		if r.Audits() {
			audited = append(audited, r)
		} else {
			enforced = append(enforced, r)
		}
	}

	together, err := newTrial(v1alpha1.ModeEnforce, rules.Catalog(), options, enforced...)
	if err != nil {
		return nil, err
	}
	trials := []trial{together}
	for _, r := range audited {
		alone, err := newTrial(v1alpha1.ModeAudit, rules.Catalog(), options, r)
		if err != nil {
			return nil, err
		}
		trials = append(trials, alone)
	}
	return trials, nil
}

func newTrial(mode v1alpha1.Mode, catalog *kubeschema.Catalog, options engine.Options, rules ...*rule.Rule) (trial, error) {
	var copies []*rule.Rule
	for _, written := range rules {
		r := *written
		r.Spec.Mode = v1alpha1.ModeEnforce
		r.Spec.OnError = v1alpha1.OnErrorWarn // A denial would hide what the other rules change.
		copies = append(copies, &r)
	}
	options.Recording = engine.LeaveRecord
	set, err := rule.NewSet(catalog, copies...)
	if err != nil {
		return trial{}, err
	}
	return trial{engine: engine.New((*engine.Rules)(set), options), mode: mode}, nil
}
