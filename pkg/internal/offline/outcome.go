package offline

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// Outcome is what the rules did to one object.
type Outcome struct {
	Object yamlread.Location
	// Edits have paths from the top of the object.
	Edits    []jsontree.Edit
	Failures []Failure

	warnings []warning
}

// warning is about a place, as in Notes.Warning.
type warning struct{ place, message string }

// newOutcome reads the engine's answer for an object. A fault in kubegraft itself
// is an error even if the answer has a patch, since that may lack a rule's edits.
func newOutcome(about subject, result engine.Result, failures []Failure) (Outcome, error) {
	if result.Fault != nil {
		fault := fmt.Errorf("%s: internal error (%s): %s", about.ObjectName(), result.Fault.Kind, result.Fault.Detail)
		return Outcome{}, errors.Join(fault, JoinFailures(failures))
	}
	outcome := Outcome{Object: about.Location(), Failures: failures}
	for _, message := range result.Warnings {
		outcome.warnings = append(outcome.warnings, warning{place: about.Locate(), message: strings.TrimPrefix(message, "kubegraft: ")})
	}
	if result.Denial != "" && !outcome.Denied() {
		// No rule's failure explains this denial, so it would otherwise pass for success.
		return Outcome{}, fmt.Errorf("%s is denied: %s", about.ObjectName(), result.Denial)
	}
	if result.Patch == nil {
		return outcome, nil
	}
	edits, err := yamledit.ParsePatch(result.Patch)
	if err != nil {
		return Outcome{}, err
	}
	outcome.Edits = edits
	return outcome, nil
}

// Denied reports whether the webhook would refuse the object, or its Pods.
func (o Outcome) Denied() bool {
	return slices.ContainsFunc(o.Failures, func(failure Failure) bool { return failure.Denies })
}

// HasFatalFailure reports whether any failure is more than a warning.
func (o Outcome) HasFatalFailure() bool {
	return slices.ContainsFunc(o.Failures, func(failure Failure) bool { return failure.Fatal })
}

// ReportWarnings passes on the warnings that the webhook would send. They repeat
// each failure that does not deny, so a caller that reports the failures leaves them out.
func (o Outcome) ReportWarnings(notes Notes) {
	for _, w := range o.warnings {
		notes.Warning(w.place, w.message)
	}
}
