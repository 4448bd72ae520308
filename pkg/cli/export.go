package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/export"
)

type exportOptions struct {
	rules           ruleFlags
	options         export.Options
	skipUnsupported bool
}

func newExportCommand(streams Streams) *cobra.Command {
	var o exportOptions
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
		RunE: func(*cobra.Command, []string) error { return o.run(streams) },
	}
	o.rules.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.options.APIVersion, "api-version", export.APIVersions[0], "`VERSION` of the policies: v1 (Kubernetes 1.36 and later) or v1beta1 (1.34 and 1.35)")
	flags.StringVar(&o.options.Name, "name", "kubegraft", "`NAME` that starts each policy's name, and is the value of its "+export.NameLabel+" label")
	addExclusionFlags(cmd, &o.options.Exclusions)
	flags.BoolVar(&o.skipUnsupported, "skip-unsupported", false, "export the rules that can be, and list those that stay with the webhook")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("api-version", cobra.FixedCompletions(export.APIVersions, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o *exportOptions) run(streams Streams) error {
	set, err := o.rules.load()
	if err != nil {
		return err
	}
	if len(set.Rules()) == 0 {
		return errors.New("no rules to export")
	}
	result, err := export.Export(set, o.options)
	if err != nil {
		return err
	}
	if result.Refused != nil && !o.skipUnsupported {
		return fmt.Errorf("%w\nnothing was exported; --skip-unsupported exports the other rules", result.Refused)
	}
	for _, problem := range result.Refused {
		fmt.Fprintln(streams.Err, "stays with the webhook:", problem)
	}
	_, err = streams.Out.Write(result.YAML)
	return err
}
