package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// failureTrace returns the trace of a rule that has failed.
func (c *call) failureTrace(r *candidate) *RuleTrace {
	cause := oneLine(causeOf(r, r.failure))
	if !c.mayQuote() {
		return &RuleTrace{Outcome: Failed, Reason: cause, Cause: cause}
	}
	return &RuleTrace{Outcome: Failed, Reason: oneLine(r.failure.Error()), Cause: cause}
}

// mayQuote reports whether a warning may quote the object. Clients print and
// log their warnings, so one about a Secret may not.
func (c *call) mayQuote() bool { return c.kind != kubeschema.SecretKind }

// causeOf words a rule's failure without the object's contents. Errors of types
// that are not listed here quote nothing.
func causeOf(r *candidate, failure error) string {
	if problem, ok := errors.AsType[*validity.Problem](failure); ok {
		return redactPath(r, problem.Path).String() + ": " + problem.Redacted
	}
	if placed, ok := errors.AsType[*merge.PathError](failure); ok {
		return redactPath(r, placed.Path).String() + ": " + causeOf(r, placed.Err)
	}
	if inExpression, ok := errors.AsType[*celenv.Error](failure); ok {
		return inExpression.Redacted()
	}
	if _, ok := errors.AsType[*merge.ResultError](failure); ok {
		return "the expression's result is not a valid value here"
	}
	return failure.Error()
}

// redactPath puts [*] for each map key and list item that only the object names.
func redactPath(r *candidate, path fieldpath.Path) fieldpath.Path {
	spec, _ := json.Marshal(r.Spec) // It was decoded from JSON.
	inRule := func(text string) bool { return bytes.Contains(spec, jsontree.NewString(text).JSON()) }
	onlyInObject := func(test fieldpath.Test) bool { return !inRule(test.Value) }

	redacted := make(fieldpath.Path, len(path))
	t := r.plan.Version.Type
	for i, segment := range path {
		if segment.Items() {
			if !slices.ContainsFunc(segment.Tests, onlyInObject) {
				redacted[i] = segment
			}
			t = t.Item()
			continue
		}
		if t.Fields[segment.Key] != nil || inRule(segment.Key) || validity.IsWellKnownKey(segment.Key) {
			redacted[i] = segment
		}
		t = t.Child(segment.Key)
	}
	return redacted
}
