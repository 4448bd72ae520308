package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
)

type importOptions struct {
	crdFlag
	files   []string
	options importer.Options
}

func newImportCommand(streams Streams) *cobra.Command {
	var o importOptions
	cmd := &cobra.Command{
		Use:   "import -f FILE|DIR|-",
		Short: "Convert Kyverno, Gatekeeper and native policies into rules",
		Long: `Import prints Mutations for Kyverno's ClusterPolicy, Policy and MutatingPolicy,
for Gatekeeper's Assign, AssignMetadata, ModifySet and AssignImage, and for a
MutatingAdmissionPolicy with its binding. It needs no cluster.

A policy is converted whole or not at all. For one that is left out, standard
error has the file, the line, the field and the reason, and the exit status is 1.
Where a rule differs from its source on purpose, a comment in the rule says so.`,
		Example: `  # Convert a directory of policies.
  kubegraft import -f policies/ > rules.yaml

  # Run what a cluster has beside Kyverno, without changing anything yet.
  kubectl get clusterpolicies -o yaml | kubegraft import --audit -f - | kubectl apply -f -`,
		RunE: func(cmd *cobra.Command, args []string) error {
			o.files = append(o.files, args...)
			return o.run(cmd.Context(), streams)
		},
	}
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "a `FILE` of policies, a directory of them, or - for standard input; may be repeated")
	flags.BoolVar(&o.options.Audit, "audit", false, "print the rules with mode: Audit, in which they change nothing")
	flags.BoolVar(&o.options.Templates, "templates", false, "let rules overwrite in pod templates as their sources do, which lint warns of, and not in Pods")
	o.addFlags(cmd)
	return cmd
}

func (o *importOptions) run(ctx context.Context, streams Streams) error {
	input, err := o.read(ctx, streams.In)
	if err != nil {
		return err
	}
	o.options.Catalog, err = o.catalog()
	if err != nil {
		return err
	}
	result, err := importer.Import(ctx, input, o.options)
	if err != nil {
		return err
	}
	converted, rules := 0, 0
	for _, outcome := range result.Outcomes {
		if refusal := outcome.Refusal; refusal != nil {
			fmt.Fprintln(streams.Err, printable(fmt.Sprintf("%s:%d: %s is left out: %s: %s; %s",
				refusal.File, refusal.Line, outcome.Policy, refusal.Path, refusal.Reason, refusal.Advice)))
			continue
		}
		if _, err := streams.Out.Write(outcome.Written.YAML); err != nil {
			return err
		}
		converted++
		rules += len(outcome.Written.Rules.Rules())
	}
	writeImportSummary(streams.Err, result, converted, rules)
	if converted < len(result.Outcomes) {
		return errFindings
	}
	return nil
}

func (o *importOptions) read(ctx context.Context, stdin io.Reader) (*importer.Input, error) {
	if len(o.files) == 0 {
		return nil, errors.New("no policies: give -f with a file, a directory, or - for standard input")
	}
	files, err := offline.ReadManifests(ctx, stdin, o.files...)
	if err != nil {
		return nil, err
	}
	input := importer.NewInput()
	var problems []error
	for _, file := range files {
		problems = append(problems, input.Add(file.Name, file.Data))
	}
	if err := errors.Join(problems...); err != nil {
		return nil, err
	}
	if input.IsEmpty() {
		// A kubectl that has failed prints nothing, and must not pass for a cluster with no policies.
		return nil, errors.New("the input has no objects")
	}
	return input, nil
}

func writeImportSummary(out io.Writer, result *importer.Result, converted, rules int) {
	policies := "mutating policies"
	if len(result.Outcomes) == 1 {
		policies = "mutating policy"
	}
	fmt.Fprintf(out, "converted %d of %d %s into %s\n", converted, len(result.Outcomes), policies, count(rules, "rule"))
	var others []string
	for _, sort := range slices.Sorted(maps.Keys(result.Others)) {
		others = append(others, count(result.Others[sort], sort+" rule"))
	}
	if len(others) > 0 {
		fmt.Fprintf(out, "left for another tool: %s\n", strings.Join(others, ", "))
	}
	// The kinds are named so that a policy with a misspelt one is not lost unnoticed.
	var kinds []string
	objects := 0
	for _, kind := range slices.Sorted(maps.Keys(result.PassedOver)) {
		kinds = append(kinds, fmt.Sprintf("%.63s", cmp.Or(kind, "(none)")))
		objects += result.PassedOver[kind]
	}
	if objects > 0 {
		fmt.Fprintf(out, "passed over %s of other kinds: %s\n", count(objects, "object"), printable(strings.Join(kinds, ", ")))
	}
}
