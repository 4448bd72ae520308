package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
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
	trace := &RuleTrace{Outcome: Failed, Cause: oneLine(redactor{rule: r}.cause(r.failure))}
	if redact, needed := c.redactorForClient(r); needed {
		trace.Reason = oneLine(redact.cause(r.failure))
	} else {
		trace.Reason = oneLine(r.failure.Error())
	}
	if r.Spec.Message != "" {
		trace.Reason = fmt.Sprintf("%s (%s)", oneLine(r.Spec.Message), trace.Reason)
	}
	return trace
}

// redactorForClient reports whether a warning about a rule may not quote all that the rule has read.
// Clients print and log their warnings, so one about a Secret may not. Nor may the client
// learn what a rule has looked up, which it may have no right to read.
func (c *call) redactorForClient(r *candidate) (redact redactor, needed bool) {
	if c.kind == kubeschema.SecretKind {
		return redactor{rule: r}, true
	}
	return redactor{rule: r, sent: c.request.Object.Raw}, !c.options.QuoteSources && (r.Lookups != nil || r.AsksRegistries())
}

// redactor words messages about a rule with no value in them.
type redactor struct {
	rule *candidate
	// sent, if set, is the request's object. A path may then have the keys and names that are in it.
	sent []byte
}

// cause words a rule's failure. Errors of types that are not listed here quote nothing.
func (d redactor) cause(failure error) string {
	if problem, ok := errors.AsType[*validity.Problem](failure); ok {
		return d.path(problem.Path).String() + ": " + problem.Redacted
	}
	if placed, ok := errors.AsType[*merge.PathError](failure); ok {
		return d.path(placed.Path).String() + ": " + d.cause(placed.Err)
	}
	if ofVariable, ok := errors.AsType[*celenv.VariableError](failure); ok {
		return celenv.RuleVariables + "." + ofVariable.Name + ": " + d.cause(ofVariable.Err)
	}
	// A host that somebody has listed is no secret. Any other may be text that was looked up.
	if unlisted, ok := errors.AsType[*UnlistedHostError](failure); ok && d.rule.Lookups != nil && !bytes.Contains(d.sent, []byte(unlisted.Host)) {
		return "registry " + (&UnlistedHostError{Host: "[*]"}).Error()
	}
	if inExpression, ok := errors.AsType[*celenv.Error](failure); ok {
		return inExpression.Redacted()
	}
	if _, ok := errors.AsType[*merge.ResultError](failure); ok {
		return "the expression's result is not a valid value here"
	}
	return failure.Error()
}

// path puts [*] for each map key and list item whose name the reader does not know already.
func (d redactor) path(path fieldpath.Path) fieldpath.Path {
	spec, _ := json.Marshal(d.rule.Spec) // It was decoded from JSON.
	isKnown := func(text string) bool {
		quoted := jsontree.NewString(text).JSON()
		return bytes.Contains(spec, quoted) || bytes.Contains(d.sent, quoted)
	}
	isUnknown := func(test fieldpath.Test) bool { return !isKnown(test.Value) }

	redacted := make(fieldpath.Path, len(path))
	t := d.rule.plan.Version.Type
	for i, segment := range path {
		if segment.Items() {
			if !slices.ContainsFunc(segment.Tests, isUnknown) {
				redacted[i] = segment
			}
			t = t.Item()
			continue
		}
		if t.Fields[segment.Key] != nil || isKnown(segment.Key) || validity.IsWellKnownKey(segment.Key) {
			redacted[i] = segment
		}
		t = t.Child(segment.Key)
	}
	return redacted
}
