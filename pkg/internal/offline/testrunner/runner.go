// Package testrunner checks that rules turn the input files of cases into their expected files.
package testrunner

import (
	"context"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

// Runner runs cases. It writes no file; Update does.
type Runner struct {
	Rules *rule.Set
	// UseRuleFiles has each case run the rule file that lies beside it instead
	// of Rules, which then gives only the catalog to check that file against.
	UseRuleFiles bool
	Options      offline.Options
	// Sources are for every case, and give way to a case's own.
	Sources offline.Sources
}

// Run returns a verdict for each case. A case that fails is not an error, but one that cannot be run is.
func (r Runner) Run(ctx context.Context, cases []Case) ([]Verdict, error) {
	var verdicts []Verdict
	for _, c := range cases {
		verdict, err := r.judge(ctx, c)
		if err != nil {
			return nil, err
		}
		verdicts = append(verdicts, verdict)
	}
	return verdicts, nil
}

func (r Runner) judge(ctx context.Context, c Case) (Verdict, error) {
	expectedFailures, err := readExpectedFailures(c.Failures)
	if err != nil {
		return Verdict{}, err
	}
	result, err := r.runCase(ctx, c)
	if err != nil {
		return Verdict{}, err
	}
	if mismatches := compareFailures(expectedFailures, result.failures()); len(mismatches) > 0 {
		return Verdict{Case: c, Status: FailuresDiffer, Mismatches: mismatches}, nil
	}
	for _, outcome := range result.outcomes {
		// Any failure that is left is one that the case expects, or one that the user
		// asked to be warned of. The warnings repeat it, so only the second sort gets them.
		if len(outcome.Failures) == 0 || r.Options.WarnOnFailure {
			outcome.ReportWarnings(r.Options.Notes)
		}
	}
	return compareOutput(c, result)
}

func (r Runner) runCase(ctx context.Context, c Case) (caseResult, error) {
	input, err := offline.ReadFile(c.Input)
	if err != nil {
		return caseResult{}, err
	}
	rules, err := r.rulesOf(c)
	if err != nil {
		return caseResult{}, err
	}
	state := c.state(rules)
	state.Sources = append(state.Sources, r.Sources)
	mutator, err := offline.NewMutator(ctx, rules, []*yamledit.File{input}, state, r.Options)
	if err != nil {
		return caseResult{}, err
	}
	result := caseResult{output: input}
	if err := mutator.MutateFile(ctx, input, result.add); err != nil {
		return caseResult{}, err
	}
	if len(result.values) == 0 {
		return caseResult{}, fmt.Errorf("%s: there is no object here to test", c.Input)
	}
	if err := mutator.CheckOldObjectsUsed(); err != nil {
		return caseResult{}, err
	}
	return result, nil
}

func (r Runner) rulesOf(c Case) (*rule.Set, error) {
	if !r.UseRuleFiles {
		return r.Rules, nil
	}
	file, err := c.findRuleFile()
	if err != nil {
		return nil, err
	}
	return load.Rules([]string{file}, nil, r.Rules.Catalog())
}

// caseResult is what the rules make of a case's input.
type caseResult struct {
	// output is the input as the rules leave it. A denied object stays as it was sent.
	output *yamledit.File
	// values has the value of each document of output.
	values   []*jsontree.Node
	outcomes []offline.Outcome
}

func (r *caseResult) add(document offline.Result) {
	r.values = append(r.values, document.Value)
	for _, outcome := range document.Outcomes {
		r.outcomes = append(r.outcomes, outcome)
	}
}

func (r *caseResult) failures() []offline.Failure {
	var failures []offline.Failure
	for _, outcome := range r.outcomes {
		failures = append(failures, outcome.Failures...)
	}
	return failures
}

// allDenied reports whether denials leave no object to compare.
func (r *caseResult) allDenied() bool {
	for _, outcome := range r.outcomes {
		if !outcome.Denied() {
			return false
		}
	}
	return len(r.outcomes) > 0
}
