package offline

import (
	"fmt"

	admissionv1 "k8s.io/api/admission/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// Notes is told, as the work goes on, whatever a person should know beside the
// result. So what comes before an error is heard too.
type Notes interface {
	// Warning is about a place such as "web.yaml:12" or "web.yaml:12: Deployment web".
	Warning(place, message string)
	// LayoutLost says that the edits could not be spliced into a document's text, so it was written anew.
	LayoutLost(document yamlread.Document)
	// UnknownNamespace says that a rule read a namespace of which only the name is known. It comes once for each.
	UnknownNamespace(name string)
	// AbsentObject says that a lookup found nothing. It comes once for each name, such as "ConfigMap shop/settings".
	AbsentObject(name string)
	// LeftOut says, with Options.Explain, that no rule ran on an object because its namespace has the opt-out label.
	LeftOut(object yamlread.Document, label string)
	// UnseenPods says, without Options.Pods, that no rule matches a workload's kind but some match Pod. It comes once.
	UnseenPods(place string)
	// Trace says, with Options.Explain, what each rule did to an object or to a Pod of it.
	Trace(place string, operation admissionv1.Operation, trace []engine.RuleTrace, withdrawn []engine.Withdrawn)
}

// ReportSlips warns of what was read as kubectl reads it but may be a slip, such as a repeated key.
func ReportSlips(notes Notes, document yamlread.Document) {
	for _, warning := range document.Warnings {
		notes.Warning(fmt.Sprintf("%s:%d", warning.File, warning.Line), warning.Cause)
	}
}
