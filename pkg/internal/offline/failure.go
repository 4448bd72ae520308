package offline

import (
	"errors"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Failure is the failure of one rule on one object.
type Failure struct {
	Rule   string
	Object yamlread.Location
	// OnPod says that the rule failed on a Pod that was made from Object. See Options.Pods.
	OnPod  bool
	Reason string
	// Denies says that the webhook would refuse the object, because the rule has onError: Deny.
	Denies bool
	// Fatal says that the failure is more than a warning. See Options.WarnOnFailure.
	Fatal bool
}

func (f Failure) Error() string {
	place := subjectAt(f.Object, f.OnPod).Locate()
	if f.Denies {
		return fmt.Sprintf("%s is denied: rule %q failed: %s", place, f.Rule, f.Reason)
	}
	return fmt.Sprintf("%s: rule %q failed: %s", place, f.Rule, f.Reason)
}

// failuresIn returns the failures in the trace of one object.
func failuresIn(trace []engine.RuleTrace, rules *rule.Set, about subject, warnOnFailure bool) []Failure {
	var failures []Failure
	for _, entry := range trace {
		if entry.Outcome != engine.Failed {
			continue
		}
		denies := rules.Rule(entry.Rule).Denies()
		failures = append(failures, Failure{
			Rule:   entry.Rule,
			Object: about.Location(),
			OnPod:  about.isPod,
			Reason: entry.Reason,
			Denies: denies,
			Fatal:  denies || !warnOnFailure,
		})
	}
	return failures
}

// JoinFailures returns an error with a line for each failure, or nil if there are none.
func JoinFailures(failures []Failure) error {
	errs := make([]error, len(failures))
	for i, failure := range failures {
		errs[i] = failure
	}
	return errors.Join(errs...)
}
