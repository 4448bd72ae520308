package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

// failureFlag is for the commands that fail when a rule does.
type failureFlag struct {
	warnOnFailure bool
}

func (f *failureFlag) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.warnOnFailure, "warn-on-failure", false,
		"warn of a rule that fails and go on without its edits, as the webhook does, unless it has onError: Deny")
}

// isFatal reports whether a rule's failure is more than a warning.
func (f *failureFlag) isFatal(failure ruleFailure) bool {
	return !f.warnOnFailure || failure.denies()
}

// ruleFailure is the failure of one rule on one object.
type ruleFailure struct {
	rule   *rule.Rule
	object yamldoc.Document
	reason string
}

func (f ruleFailure) denies() bool { return f.rule.Denies() }

func (f ruleFailure) Error() string {
	if f.denies() {
		return fmt.Sprintf("%s is denied: rule %q failed: %s", locate(f.object), f.rule.Name, f.reason)
	}
	return fmt.Sprintf("%s: rule %q failed: %s", locate(f.object), f.rule.Name, f.reason)
}

// failuresIn returns the failures in the trace of one object.
func failuresIn(trace []engine.RuleTrace, rules *rule.Set, object yamldoc.Document) []ruleFailure {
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
