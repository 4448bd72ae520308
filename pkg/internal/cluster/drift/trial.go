package drift

import (
	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// trial is rules that are run together.
type trial struct {
	engine *engine.Engine
	// mode is that of the rules as they were written.
	mode v1alpha1.Mode
}

// newTrials returns a trial of the enforced rules, and one for each rule in
// Audit mode, which is enforced alone so that the guards say what it would take.
func newTrials(rules *rule.Set, options engine.Options) (trials []trial, notes []string, err error) {
	groups := [][]*rule.Rule{nil}
	for _, written := range rules.Rules() {
		r := *written
		// A denial would hide what the other rules change.
		r.Spec.Mode, r.Spec.OnError = v1alpha1.ModeEnforce, v1alpha1.OnErrorWarn
		switch {
		case written.ReadsUser():
			notes = append(notes, "rule "+r.Name+" depends on who writes the object, and was left out")
		case written.Audits():
			groups = append(groups, []*rule.Rule{&r})
		default:
			groups[0] = append(groups[0], &r)
		}
	}
	mode := v1alpha1.ModeEnforce
	for _, group := range groups {
		set, err := rule.NewSet(rules.Catalog(), group...)
		if err != nil {
			return nil, nil, err
		}
		trials = append(trials, trial{engine.New((*engine.Rules)(set), options), mode})
		mode = v1alpha1.ModeAudit
	}
	return trials, notes, nil
}
