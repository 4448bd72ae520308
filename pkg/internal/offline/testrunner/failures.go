package testrunner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
)

// expectedFailure is an entry of a case's failures.yaml.
type expectedFailure struct {
	Rule string `json:"rule"`
	// Denied says whether the failure refuses the object, by onError: Deny.
	Denied bool `json:"denied"`
	// Object, if set, names the object as messages do, as in "Deployment shop/web".
	Object string `json:"object"`
	// Message, if set, is a part of the failure's reason.
	Message string `json:"message"`

	// location is the entry's file and line.
	location string
}

func (e expectedFailure) matches(failure offline.Failure) bool {
	if e.Rule != failure.Rule || e.Denied != failure.Denies {
		return false
	}
	if e.Object != "" && e.Object != failure.Object.Name {
		return false
	}
	return strings.Contains(failure.Reason, e.Message)
}

func (e expectedFailure) String() string {
	text := fmt.Sprintf("rule %q to fail", e.Rule)
	if e.Object != "" {
		text += " on " + e.Object
	}
	if e.Message != "" {
		text += fmt.Sprintf(" with %q", e.Message)
	}
	if e.Denied {
		return text + " and deny the object"
	}
	return text + " without denying the object"
}

// readExpectedFailures reads a case's failures.yaml, whose path is empty if it has none.
func readExpectedFailures(path string) ([]expectedFailure, error) {
	if path == "" {
		return nil, nil
	}
	file, err := offline.ReadFile(path)
	if err != nil {
		return nil, err
	}
	document, err := yamlread.ReadOneStrict(file.Name, file.Data)
	if err != nil {
		return nil, err
	}
	if document.Value.Kind() != jsontree.Array {
		return nil, fmt.Errorf("%s:%d: want a list of failures, as in [{rule: NAME}], not %s", path, document.Line, document.Value.Kind())
	}
	var failures []expectedFailure
	for i := range document.Value.Items() {
		failure, err := decodeExpectedFailure(document.At(strconv.Itoa(i)))
		if err != nil {
			return nil, err
		}
		failures = append(failures, failure)
	}
	return failures, nil
}

func decodeExpectedFailure(entry yamlread.Document) (expectedFailure, error) {
	const fields = "a failure has rule, and may have denied (true or false), object and message"
	failure := expectedFailure{location: fmt.Sprintf("%s:%d", entry.File, entry.Line)}
	err := json.Unmarshal(entry.Value.JSON(), &failure, json.RejectUnknownMembers(true))
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && wrong.JSONPointer != "" {
		return expectedFailure{}, fmt.Errorf("%s: cannot read %q; %s", failure.location, wrong.JSONPointer.LastToken(), fields)
	}
	if err != nil {
		return expectedFailure{}, fmt.Errorf("%s: want a map; %s", failure.location, fields)
	}
	if failure.Rule == "" {
		return expectedFailure{}, fmt.Errorf("%s: rule is missing; %s", failure.location, fields)
	}
	return failure, nil
}

// compareFailures returns a line for each fatal failure that no entry expects, and for
// each entry whose failure did not come.
func compareFailures(expected []expectedFailure, failures []offline.Failure) []string {
	var mismatches []string
	for _, failure := range failures {
		if !failure.Fatal {
			continue
		}
		if !slices.ContainsFunc(expected, func(e expectedFailure) bool { return e.matches(failure) }) {
			mismatches = append(mismatches, failure.Error())
		}
	}
	for _, entry := range expected {
		if !slices.ContainsFunc(failures, entry.matches) {
			mismatches = append(mismatches, fmt.Sprintf("%s: expected %s, but it did not", entry.location, entry))
		}
	}
	return mismatches
}
