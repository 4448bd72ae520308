// Package importer converts the policies of other tools into rules. Each
// policy is converted whole, or is left out with the field that is the cause.
package importer

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/rerun"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/lint"
)

// Options are those of draft.Options that a user chooses.
type Options struct {
	Catalog          *kubeschema.Catalog
	Templates, Audit bool
}

// Outcome is what became of one policy that mutates. It has either rules or a refusal.
type Outcome struct {
	// Policy names it for a person, as in "ClusterPolicy add-labels".
	Policy  string
	Written *draft.Written
	Refusal *draft.Refusal

	source draft.Field
}

// Result is what became of the input.
type Result struct {
	// Outcomes are in the order of the input.
	Outcomes []Outcome
	// Others counts the rules that are for another tool, by their sort, such as "validate".
	Others map[string]int
	// PassedOver counts the objects that are no policy, nor part of one, by their kind.
	PassedOver map[string]int
}

// Import converts the policies of an input. Its rules load and lint clean together.
func Import(ctx context.Context, input *Input, options Options) (*Result, error) {
	result := &Result{Others: input.others, PassedOver: input.passedOver}
	names := sets.New[string]()
	for _, document := range input.policies {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		source := draft.Top(document)
		policy := input.convert(source, document, options.Catalog)
		for sort, count := range policy.Others {
			result.Others[sort] += count
		}
		if len(policy.Rules) == 0 && len(policy.Others) > 0 && source.Err() == nil {
			continue
		}
		outcome := Outcome{Policy: document.ObjectName(), source: source}
		written, err := write(ctx, policy, source, draft.Options{Catalog: options.Catalog, Templates: options.Templates, Audit: options.Audit, Taken: names})
		if refusal, ok := errors.AsType[*draft.Refusal](err); ok {
			outcome.Refusal = refusal
		} else if err != nil {
			return nil, err
		} else {
			outcome.Written = written
			for _, r := range written.Rules.Rules() {
				names.Insert(r.Name)
			}
		}
		result.Outcomes = append(result.Outcomes, outcome)
	}
	return result, result.refuseConflicts(options.Catalog)
}

func (in *Input) convert(source draft.Field, document yamlread.Document, catalog *kubeschema.Catalog) draft.Policy {
	name := source.Get("metadata", "name")
	if name.Text() == "" {
		name.Malformed("a policy needs a name")
	}
	policy := converterOf(kindOf(document))(source, in, catalog)
	if policy.Origin == "" {
		policy.Origin = "From the " + document.ObjectName() + "."
	}
	if len(policy.Rules) > 0 {
		refuseRepeatedKeys(source, document)
		in.refuseExceptions(source)
	}
	return policy
}

// refuseRepeatedKeys is needed because kubectl apply refuses such a file, and other tools keep the last value.
func refuseRepeatedKeys(source draft.Field, document yamlread.Document) {
	if fault, ok := errors.AsType[*yamlread.Error](document.CheckStrictly()); ok {
		source.RefuseLine(fault.Line, fault.Cause, "correct the policy")
	}
}

func write(ctx context.Context, policy draft.Policy, source draft.Field, options draft.Options) (*draft.Written, error) {
	if len(policy.Rules) == 0 {
		source.Get("spec").Refuse("it has no rule that changes a create or an update", "delete it, or correct it if it is meant to")
	}
	if err := source.Err(); err != nil {
		return nil, err
	}
	written, err := draft.Write(policy, options)
	if err != nil {
		return nil, err
	}
	if finding := rerun.Check(ctx, written.Rules); finding != nil {
		written.Sources[finding.Rule].Refuse("it "+finding.String()+", and kubegraft runs rules until the object settles",
			"add a condition that keeps it from running on its own result, or put the rule that writes before the one that reads")
	}
	return written, errors.Join(source.Err(), ctx.Err())
}

// refuseConflicts leaves out a policy that loses to another, where both can write one field. Lint
// tells of one rival for each value, so it is asked again until there is none.
func (r *Result) refuseConflicts(catalog *kubeschema.Catalog) error {
	for {
		var rules []*rule.Rule
		outcomes := map[string]*Outcome{}
		for i, outcome := range r.Outcomes {
			if outcome.Written != nil {
				rules = append(rules, outcome.Written.Rules.Rules()...)
				for name := range outcome.Written.Sources {
					outcomes[name] = &r.Outcomes[i]
				}
			}
		}
		all, err := rule.NewSet(catalog, rules...)
		if err != nil {
			return err
		}
		conflicts := lint.Conflicts(all)
		if len(conflicts) == 0 {
			return nil
		}
		for _, conflict := range conflicts {
			loser, winner := outcomes[conflict.Loser], outcomes[conflict.Winner]
			if loser.Written == nil || winner.Written == nil {
				continue
			}
			loser.Written.Sources[conflict.Loser].Refuse(
				"the "+winner.Policy+" gives "+conflict.Path+" another value, which wins where both match",
				"keep the two apart by their matches, or import each by itself")
			loser.Refusal, _ = errors.AsType[*draft.Refusal](loser.source.Err())
			loser.Written = nil
		}
	}
}
