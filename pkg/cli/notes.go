package cli

import (
	"fmt"
	"io"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// notePrinter implements offline.Notes.
type notePrinter struct {
	out io.Writer
	// tellsOfAbsence is off where the user has said which objects there are, so that an absent one is no surprise.
	tellsOfAbsence bool
}

func (p notePrinter) Warning(place, message string) {
	fmt.Fprintf(p.out, "%s: warning: %s\n", place, message)
}

func (p notePrinter) LayoutLost(document yamlread.Document) {
	fmt.Fprintf(p.out, "%s:%d: note: the edits could not be spliced in, so this document lost its comments and layout\n", document.File, document.Line)
}

func (p notePrinter) UnknownNamespace(name string) {
	fmt.Fprintf(p.out, "note: a rule reads namespace %q, but no labels or annotations were given for it; use --namespace-file, or namespace.yaml in a test\n", name)
}

func (p notePrinter) AbsentObject(name string) {
	if p.tellsOfAbsence {
		fmt.Fprintf(p.out, "note: a rule looks up %s, which was not given; use --objects, or objects.yaml in a test\n", name)
	}
}

func (p notePrinter) LeftOut(object yamlread.Document, label string) {
	fmt.Fprintf(p.out, "%s is left out: its namespace has the label %s\n", object.Locate(), label)
}

func (p notePrinter) UnseenPods(place string) {
	fmt.Fprintf(p.out, "%s: note: no rule matches this kind, but some match Pod; --pods shows what its Pods would get\n", place)
}

func (p notePrinter) Trace(place string, operation admissionv1.Operation, trace []engine.RuleTrace, withdrawn []engine.Withdrawn) {
	fmt.Fprintf(p.out, "%s (%s)\n", place, operation)
	writeTrace(p.out, trace)
	writeWithdrawn(p.out, withdrawn)
}
