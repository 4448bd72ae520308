package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/export"
)

type exportCommand struct {
	Streams
	rules           ruleFlags
	options         export.Options
	skipUnsupported bool
}

func newExportCommand(streams Streams) *cobra.Command {
	e := &exportCommand{Streams: streams}
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Compile rules into MutatingAdmissionPolicies that need no webhook",
		Long: `Export prints MutatingAdmissionPolicies and their bindings, by which the API
server makes the changes that the webhook would, under the same guards. It needs
no cluster. A rule with no exact native form is refused, with the reason.

Export all of a cluster's rules together: policies run in no promised order.`,
		Example: `  # Kubernetes 1.36 and later.
  kubegraft export --preset run-as-non-root | kubectl create -f -

  # Export what can be, and list what stays with the webhook.
  kubegraft export --rules rules/ --skip-unsupported > policies.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return e.run() },
	}
	e.rules.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&e.options.APIVersion, "api-version", export.APIVersions[0], "`VERSION` of the policies: v1 (Kubernetes 1.36 and later) or v1beta1 (1.34 and 1.35)")
	flags.StringVar(&e.options.Name, "name", "kubegraft", "`NAME` that starts each policy's name, and is the value of its "+export.NameLabel+" label")
	addExclusionFlags(cmd, &e.options.Exclusions)
	flags.BoolVar(&e.skipUnsupported, "skip-unsupported", false, "export the rules that can be, and list those that stay with the webhook")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("api-version", cobra.FixedCompletions(export.APIVersions, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (e *exportCommand) run() error {
	set, err := e.rules.load()
	if err != nil {
		return err
	}
	if len(set.Rules()) == 0 {
		return errors.New("no rules to export")
	}
	result, err := export.Export(set, e.options)
	if err != nil {
		return err
	}
	if result.Refused != nil && !e.skipUnsupported {
		return fmt.Errorf("%w\nnothing was exported; --skip-unsupported exports the other rules", result.Refused)
	}
	for _, problem := range result.Refused {
		fmt.Fprintln(e.Err, "stays with the webhook:", problem)
	}
	_, err = e.Out.Write(result.YAML)
	return err
}
