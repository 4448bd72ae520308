package drift

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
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
		case readsUser(written):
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

// readsUser reports whether a rule reads request.userInfo, which no object records.
func readsUser(r *rule.Rule) bool {
	return slices.ContainsFunc(r.Plans(r.Kinds[0].GroupKind), func(plan *rule.Plan) bool {
		return namesUser(plan.When) || slices.ContainsFunc(plan.Steps, func(step *rule.Step) bool {
			return namesUser(step.When) || step.Fragment != nil && computesFromUser(step.Fragment)
		})
	})
}

func computesFromUser(f *merge.Fragment) bool {
	return namesUser(f.Expr) || slices.ContainsFunc(f.Items, computesFromUser) ||
		slices.ContainsFunc(f.Fields, func(field merge.Field) bool { return computesFromUser(field.Value) })
}

func namesUser(e *celenv.Expression) bool {
	return e != nil && e.Uses(celenv.Request) && strings.Contains(e.Source, "userInfo")
}
