package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/lint"
)

func newLintCommand(streams Streams) *cobra.Command {
	var flags ruleFlags
	cmd := &cobra.Command{
		Use:   "lint [FILE|DIR]... [--rules FILE|DIR]... [--preset NAME]...",
		Short: "Check rules, and warn of those that load but will hurt",
		Long: `Lint runs the checks that the server runs at load. Then it warns of two rules
that set one path differently, of a default for a field that the API server
always fills in first, of a rule that overwrites a value in a pod template, of a
field that Knative forbids, and more.

It exits with 1 if there are warnings, and with 2 if a rule does not load.`,
		Example: `  # Check a directory of rules, beside a preset that will run with them.
  kubegraft lint rules/ --preset dns-single-request-reopen

  # Check rules for a custom kind against its CRD.
  kubegraft lint --rules rollouts.yaml --crd crds/`,
		RunE: func(_ *cobra.Command, paths []string) error {
			flags.paths = append(flags.paths, paths...)
			return runLint(flags, streams)
		},
	}
	flags.addFlags(cmd)
	return cmd
}

func runLint(flags ruleFlags, streams Streams) error {
	rules, err := flags.load()
	if err != nil {
		return err
	}
	warnings := lint.Check(rules)
	if len(warnings) == 0 {
		fmt.Fprintln(streams.Err, count(len(rules.Rules()), "rule"), "checked, no problems")
		return nil
	}
	for _, warning := range warnings {
		warning.Message = "warning: " + warning.Message
		fmt.Fprintln(streams.Out, warning)
	}
	return errFindings
}
