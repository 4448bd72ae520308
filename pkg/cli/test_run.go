package cli

import (
	"context"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// caseResult is what the rules make of a case's input.
type caseResult struct {
	// output is the input as the rules leave it. A denied object stays as it was sent.
	output *yamledit.File
	// values has the value of each document of output.
	values   []*jsontree.Node
	outcomes []outcome
}

func (r *caseResult) add(revision yamledit.Revision, outcomes []outcome) {
	r.values = append(r.values, revision.Value)
	r.outcomes = append(r.outcomes, outcomes...)
}

func (r *caseResult) failures() []ruleFailure {
	var failures []ruleFailure
	for _, outcome := range r.outcomes {
		failures = append(failures, outcome.failures...)
	}
	return failures
}

// allDenied reports whether denials leave no object to compare.
func (r *caseResult) allDenied() bool {
	for _, outcome := range r.outcomes {
		if !outcome.denied() {
			return false
		}
	}
	return len(r.outcomes) > 0
}

func (o *testOptions) runCase(ctx context.Context, streams Streams, c testCase, rules *rule.Set, catalog *kubeschema.Catalog) (caseResult, error) {
	files, err := readFiles(c.input)
	if err != nil {
		return caseResult{}, err
	}
	if rules == nil {
		if rules, err = c.loadRules(catalog); err != nil {
			return caseResult{}, err
		}
	}
	cluster := &offline{
		requestFlags: o.requestFlags, rules: rules, catalog: catalog, notes: streams.Err,
		namespaces: &fileNamespaces{inputs: files, notes: streams.Err},
	}
	if err := cluster.readState(ctx, streams.In, c.old, c.namespace); err != nil {
		return caseResult{}, err
	}
	result := caseResult{output: files[0]}
	if err := cluster.mutateFile(ctx, result.output, result.add); err != nil {
		return caseResult{}, err
	}
	if len(result.values) == 0 {
		return caseResult{}, fmt.Errorf("%s: there is no object here to test", c.input)
	}
	return result, cluster.stored.checkTaken()
}
