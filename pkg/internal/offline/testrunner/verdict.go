package testrunner

import "github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"

// Status says how a case ended.
type Status string

// The ways in which a case can end.
const (
	Passed Status = "passed"
	// FailuresDiffer means that a rule failed unexpectedly, or did not fail as
	// expected. The output is then neither compared nor written.
	FailuresDiffer Status = "failures differ"
	// ExpectedMissing means that there is no expected file to compare the output with.
	ExpectedMissing Status = "expected file is missing"
	// OutputDiffers means that the output has other values than the expected file.
	OutputDiffers Status = "output differs"
)

// Verdict is the result of a case.
type Verdict struct {
	Case   Case
	Status Status
	// Mismatches, for FailuresDiffer, has a line for each failure that was not expected or did not come.
	Mismatches []string
	// Output, for ExpectedMissing, is the text that the expected file would have.
	Output []byte
	// Corrected, for OutputDiffers, is the expected file with the changes that would make the case pass.
	Corrected *yamledit.File
}
