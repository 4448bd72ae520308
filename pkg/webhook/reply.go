package webhook

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/apimachinery/pkg/api/validate/content"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

func writeReply(w http.ResponseWriter, asked *review, result engine.Result) error {
	reply := review{APIVersion: asked.APIVersion, Kind: asked.Kind, Response: responseTo(asked.Request, result)}
	// A denial may quote text that was cut mid-character; it is sent as U+FFFD.
	text, err := json.Marshal(&reply, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Content-Length", strconv.Itoa(len(text)))
	_, err = w.Write(text)
	return err
}

func responseTo(request *admissionv1.AdmissionRequest, result engine.Result) *admissionv1.AdmissionResponse {
	response := &admissionv1.AdmissionResponse{
		UID:      request.UID,
		Allowed:  result.Denial == "",
		Warnings: fitWarnings(result.Warnings),
	}
	switch {
	case result.Denial != "":
		response.Result = &metav1.Status{
			Status:  metav1.StatusFailure,
			Code:    http.StatusForbidden,
			Reason:  metav1.StatusReasonForbidden,
			Message: result.Denial,
		}
	case len(result.Patch) > 0:
		// A result can have both a Fault and a patch: when the fault undid only one
		// rule's edits, those of the others are still sent.
		response.Patch = result.Patch
		response.PatchType = new(admissionv1.PatchTypeJSONPatch)
		response.AuditAnnotations = auditAnnotations(appliedRules(result))
	}
	return response
}

func appliedRules(result engine.Result) []string {
	var names []string
	for _, trace := range result.Trace {
		if trace.Outcome == engine.Applied {
			names = append(names, trace.Rule)
		}
	}
	return names
}

// auditAnnotations gives each rule a key of its own, with a value that never
// varies. The API server keeps the first value of a key, so one key for them all
// would lose the rules that apply when it reinvokes the webhook.
func auditAnnotations(rules []string) map[string]string {
	annotations := make(map[string]string, len(rules))
	for _, name := range rules {
		key := "applied." + name
		// The API server puts "<webhook name>/" before the key, and what follows the slash
		// must have the form of a label's value. A name that does not fit is hashed.
		if problems := content.IsLabelValue(key); len(problems) > 0 {
			key = fmt.Sprintf("applied.%.16x", sha256.Sum256([]byte(name)))
		}
		annotations[key] = name
	}
	return annotations
}

// Once a request's warnings pass allWarningRunes, the API server cuts each to
// oneWarningRunes and drops the later ones. It tells the user of neither.
const (
	allWarningRunes = 4096
	oneWarningRunes = 256
)

// fitWarnings returns warnings that the API server will pass on as they are.
func fitWarnings(warnings []string) []string {
	var fitted []string
	total := 0
	for _, warning := range warnings {
		fitted = append(fitted, strings.Map(blankControl, warning))
		total += utf8.RuneCountInString(warning)
	}
	if total <= allWarningRunes {
		return fitted
	}
	// The last place is kept for the warning that says how many were left out.
	const maxKept = allWarningRunes/oneWarningRunes - 1
	if len(fitted) > maxKept {
		notice := fmt.Sprintf("kubegraft left out %d of %d warnings", len(fitted)-maxKept, len(fitted))
		fitted = append(fitted[:maxKept], notice)
	}
	for i, warning := range fitted {
		if utf8.RuneCountInString(warning) > oneWarningRunes {
			fitted[i] = fmt.Sprintf("%.*s…", oneWarningRunes-1, warning)
		}
	}
	return fitted
}

// blankControl replaces the characters for which the API server drops a warning.
func blankControl(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
