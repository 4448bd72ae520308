package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// isFatal reports whether a rule's failure is more than a warning.
func (f *requestFlags) isFatal(failure ruleFailure) bool {
	return !f.warnOnFailure || failure.denies()
}

// ruleFailure is the failure of one rule on one object.
type ruleFailure struct {
	rule   *rule.Rule
	object yamlread.Document
	reason string
}

func (f ruleFailure) denies() bool { return f.rule.Denies() }

func (f ruleFailure) Error() string {
	if f.denies() {
		return fmt.Sprintf("%s is denied: rule %q failed: %s", f.object.Locate(), f.rule.Name, f.reason)
	}
	return fmt.Sprintf("%s: rule %q failed: %s", f.object.Locate(), f.rule.Name, f.reason)
}

// failuresIn returns the failures in the trace of one object.
func failuresIn(trace []engine.RuleTrace, rules *rule.Set, object yamlread.Document) []ruleFailure {
	var failures []ruleFailure
	for _, entry := range trace {
		if entry.Outcome != engine.Failed {
			continue
		}
		i := slices.IndexFunc(rules.Rules(), func(r *rule.Rule) bool { return r.Name == entry.Rule })
		failures = append(failures, ruleFailure{rule: rules.Rules()[i], object: object, reason: entry.Reason})
	}
	return failures
}

// joinFailures returns an error with a line for each failure, or nil if there are none.
func joinFailures(failures []ruleFailure) error {
	errs := make([]error, len(failures))
	for i, failure := range failures {
		errs[i] = failure
	}
	return errors.Join(errs...)
}
