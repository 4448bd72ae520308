package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/document/charset"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

type testOptions struct {
	ruleFlags
	requestFlags
	update bool
}

func newTestCommand(streams Streams) *cobra.Command {
	var o testOptions
	cmd := &cobra.Command{
		Use:   "test [DIR|FILE]...",
		Short: "Check that rules turn input files into expected files",
		Long: `Test finds cases in the given directories, or below the current one:

  rule.yaml               the rules, unless --rules or --preset is given
  [CASE.]input.yaml       the objects that are sent
  [CASE.]expected.yaml    what they must become, compared as values
  [CASE.]old.yaml         optional: the stored objects, which make it an UPDATE
  [CASE.]namespace.yaml   optional: a Namespace, for its labels and annotations
  [CASE.]failures.yaml    optional: the rules that must fail, as a list of
                          {rule: NAME, denied: true, object: KIND NAME, message: TEXT}
                          in which only rule is required

It shows a diff for each case that fails, and then exits with 1. A rule's failure
fails its case unless failures.yaml lists it, and --update never writes that file.`,
		Example: `  # Run every case below a directory.
  kubegraft test tests/

  # Write the expected files from what the rules do now.
  kubegraft test tests/ --update

  # Run the cases with the rules that the server is given.
  kubegraft test --rules rules/ tests/`,
		RunE: func(cmd *cobra.Command, paths []string) error { return o.run(cmd.Context(), streams, paths) },
	}
	o.ruleFlags.addFlags(cmd)
	o.requestFlags.addFlags(cmd)
	cmd.Flags().BoolVar(&o.update, "update", false, "write the expected files that are missing or differ")
	return cmd
}

func (o *testOptions) run(ctx context.Context, streams Streams, paths []string) error {
	cases, err := findCases(paths)
	if err != nil {
		return err
	}
	rules, catalog, err := o.loadIfGiven()
	if err != nil {
		return err
	}
	// Every case runs before anything is printed or written, so a bad file leaves nothing half done.
	verdicts := make([]verdict, len(cases))
	for i, c := range cases {
		if verdicts[i], err = o.judge(ctx, streams, c, rules, catalog); err != nil {
			return err
		}
	}
	if o.update {
		if err := updateExpected(verdicts); err != nil {
			return err
		}
	}
	return o.report(streams, verdicts)
}

// verdict is the result of a case. If it passed, only testCase is set.
type verdict struct {
	testCase
	// mismatches are the failures of rules that were not expected, or did not come.
	// With any, the output is neither compared nor written.
	mismatches []string
	// corrected is the expected file with the changes that would make the case pass.
	corrected *yamledit.File
	// first is the text for an expected file that is missing.
	first []byte
}

func (o *testOptions) judge(ctx context.Context, streams Streams, c testCase, rules *rule.Set, catalog *kubeschema.Catalog) (verdict, error) {
	expectedFailures, err := readExpectedFailures(c.failures)
	if err != nil {
		return verdict{}, err
	}
	result, err := o.runCase(ctx, streams, c, rules, catalog)
	if err != nil {
		return verdict{}, err
	}
	if mismatches := o.compareFailures(expectedFailures, result.failures()); mismatches != nil {
		return verdict{testCase: c, mismatches: mismatches}, nil
	}
	for _, outcome := range result.outcomes {
		// A failure that the case expects is nothing to warn of.
		if outcome.failures == nil || o.warnOnFailure {
			outcome.writeWarnings(streams.Err)
		}
	}
	return compareOutput(c, result)
}

func compareOutput(c testCase, result caseResult) (verdict, error) {
	expected, err := readFile(c.expected)
	missing := errors.Is(err, fs.ErrNotExist)
	switch {
	case missing && result.allDenied():
		return verdict{testCase: c}, nil
	case missing:
		return verdict{testCase: c, first: result.output.Bytes()}, nil
	case err != nil:
		return verdict{}, err
	}
	if err := correct(expected, result.output, result.values); err != nil || !expected.Changed() {
		return verdict{testCase: c}, err
	}
	return verdict{testCase: c, corrected: expected}, nil
}

// correct edits expected until it has the values of output. So a diff shows
// only real differences, and an update keeps the file's comments.
func correct(expected, output *yamledit.File, values []*jsontree.Node) error {
	documents, err := yamlread.ReadManifests(expected.Name, expected.Data)
	if err != nil {
		return err
	}
	if len(documents) != len(values) || slices.ContainsFunc(documents, func(d yamlread.Document) bool { return d.Value.Kind() != jsontree.Object }) {
		expected.Rewrite(charset.Decode(output.Bytes()))
		return nil
	}
	for i, document := range documents {
		revision, err := yamledit.Revise(document, jsontree.Diff(document.Value, values[i]))
		if err != nil {
			return err
		}
		expected.Add(revision)
	}
	return nil
}

func updateExpected(verdicts []verdict) error {
	var corrected []*yamledit.File
	for _, v := range verdicts {
		if v.corrected != nil {
			corrected = append(corrected, v.corrected)
		}
	}
	if err := yamledit.WriteAll(corrected); err != nil {
		return err
	}
	for _, v := range verdicts {
		if v.first == nil {
			continue
		}
		if err := yamledit.Create(v.expected, v.first); err != nil {
			return err
		}
	}
	return nil
}

func (o *testOptions) report(streams Streams, verdicts []verdict) error {
	var failed, updated int
	for _, v := range verdicts {
		switch {
		case v.mismatches != nil:
			failed++
			fmt.Fprintf(streams.Out, "FAIL %s: the failures of rules are not as expected\n", v.input)
			for _, mismatch := range v.mismatches {
				fmt.Fprintf(streams.Out, "  %s\n", mismatch)
			}
		case v.corrected == nil && v.first == nil:
			fmt.Fprintf(streams.Out, "ok   %s\n", v.input)
		case o.update:
			updated++
			fmt.Fprintf(streams.Out, "wrote %s\n", v.expected)
		case v.first != nil:
			failed++
			fmt.Fprintf(streams.Out, "FAIL %s: %s is missing; --update writes it\n", v.input, v.expected)
		default:
			failed++
			fmt.Fprintf(streams.Out, "FAIL %s: the result (+) is not as expected (-)\n", v.input)
			if err := writeDiffs(streams.Out, v.corrected); err != nil {
				return err
			}
		}
	}
	summary := fmt.Sprintf("%d passed, %d failed", len(verdicts)-failed-updated, failed)
	if o.update {
		summary += fmt.Sprintf(", %d updated", updated)
	}
	if _, err := fmt.Fprintln(streams.Out, summary); err != nil || failed == 0 {
		return err
	}
	return errFindings
}
