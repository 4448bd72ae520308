package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// outcome is what the rules did to one object.
type outcome struct {
	object yamlread.Document
	// edits have paths from the top of the object.
	edits    []jsontree.Edit
	failures []ruleFailure
	// warnings are the webhook's, so they repeat the failures that do not deny.
	warnings []string
}

// newOutcome reads the engine's answer for an object. A fault in kubegraft itself
// is an error even if the answer has a patch, since that may lack a rule's edits.
func newOutcome(object yamlread.Document, result engine.Result, rules *rule.Set) (outcome, error) {
	o := outcome{object: object, failures: failuresIn(result.Trace, rules, object), warnings: result.Warnings}
	if result.Fault != nil {
		fault := fmt.Errorf("%s: internal error (%s): %s", object.ObjectName(), result.Fault.Kind, result.Fault.Detail)
		return outcome{}, errors.Join(fault, joinFailures(o.failures))
	}
	if result.Denial != "" && !o.denied() {
		// No rule's failure explains this denial, so it would otherwise pass for success.
		return outcome{}, fmt.Errorf("%s is denied: %s", object.ObjectName(), result.Denial)
	}
	if result.Patch == nil {
		return o, nil
	}
	edits, err := yamledit.ParsePatch(result.Patch)
	if err != nil {
		return outcome{}, err
	}
	o.edits, err = keepPipelineAnnotations(object.Value, result.Object, edits)
	return o, err
}

func (o outcome) denied() bool {
	return slices.ContainsFunc(o.failures, ruleFailure.denies)
}

func (o outcome) writeWarnings(notes io.Writer) {
	for _, warning := range o.warnings {
		fmt.Fprintf(notes, "%s: warning: %s\n", o.object.Locate(), strings.TrimPrefix(warning, "kubegraft: "))
	}
}
