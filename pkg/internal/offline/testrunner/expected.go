package testrunner

import (
	"errors"
	"io/fs"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
)

// compareOutput compares the output of a case with its expected file, as values.
func compareOutput(c Case, result caseResult) (Verdict, error) {
	expected, err := offline.ReadFile(c.Expected)
	if errors.Is(err, fs.ErrNotExist) {
		if result.allDenied() {
			return Verdict{Case: c, Status: Passed}, nil
		}
		return Verdict{Case: c, Status: ExpectedMissing, Output: result.output.Bytes()}, nil
	}
	if err != nil {
		return Verdict{}, err
	}
	if err := correct(expected, result); err != nil {
		return Verdict{}, err
	}
	if expected.Changed() {
		return Verdict{Case: c, Status: OutputDiffers, Corrected: expected}, nil
	}
	return Verdict{Case: c, Status: Passed}, nil
}

// correct edits expected until it has the values of the output. So a diff shows
// only real differences, and an update keeps the file's comments.
func correct(expected *yamledit.File, result caseResult) error {
	documents, err := yamlread.ReadManifests(expected.Name, expected.Data)
	if err != nil {
		return err
	}
	if !canBePaired(documents, result.values) {
		expected.Rewrite(charset.Decode(result.output.Bytes()))
		return nil
	}
	for i, document := range documents {
		revision, err := yamledit.Revise(document, jsontree.Diff(document.Value, result.values[i]))
		if err != nil {
			return err
		}
		expected.Add(revision)
	}
	return nil
}

// canBePaired reports whether each expected document can be edited into the value at its position.
func canBePaired(documents []yamlread.Document, values []*jsontree.Node) bool {
	for _, document := range documents {
		if document.Value.Kind() != jsontree.Object {
			return false
		}
	}
	return len(documents) == len(values)
}

// Update writes the expected files that differ or are missing.
func Update(verdicts []Verdict) error {
	var corrected []*yamledit.File
	for _, verdict := range verdicts {
		if verdict.Status == OutputDiffers {
			corrected = append(corrected, verdict.Corrected)
		}
	}
	if err := yamledit.WriteAll(corrected); err != nil {
		return err
	}
	for _, verdict := range verdicts {
		if verdict.Status != ExpectedMissing {
			continue
		}
		if err := yamledit.Create(verdict.Case.Expected, verdict.Output); err != nil {
			return err
		}
	}
	return nil
}
