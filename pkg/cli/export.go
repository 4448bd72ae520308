package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/export"
)

type exportOptions struct {
	rules             ruleFlags
	options           export.Options
	kubernetesVersion string
	skipUnsupported   bool
}

func newExportCommand(streams Streams) *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Compile rules into MutatingAdmissionPolicies that need no webhook",
		Long: `Export prints MutatingAdmissionPolicies and their bindings, by which the API
server makes the changes that the webhook would. Pod edits are made when a Pod is
created, and never in a workload's template. It needs no cluster. A rule that a
policy cannot run safely is refused, with the reason.

Export all of a cluster's rules together: policies run in no promised order.`,
		Example: `  # Kubernetes 1.36 and later.
  kubegraft export --preset run-as-non-root | kubectl apply --server-side -f -

  # An older cluster.
  kubegraft export --preset run-as-non-root --kubernetes-version 1.34 > policies.yaml

  # Export what can be, and list what stays with the webhook.
  kubegraft export --rules rules/ --skip-unsupported > policies.yaml`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return o.run(streams) },
	}
	o.rules.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.kubernetesVersion, "kubernetes-version", "", "the cluster's `VERSION`, such as 1.35; a rule that writes a field which it lacks is refused (default: the oldest that serves --api-version)")
	flags.StringVar(&o.options.APIVersion, "api-version", "", "`VERSION` of the policies: v1, or v1beta1 for Kubernetes 1.34 and 1.35 (default: v1, unless --kubernetes-version is older)")
	flags.StringVar(&o.options.Name, "name", "kubegraft", "`NAME` that starts each policy's name, and is the value of its "+export.NameLabel+" label")
	addExclusionFlags(cmd, &o.options.Exclusions)
	flags.BoolVar(&o.skipUnsupported, "skip-unsupported", false, "export the rules that can be, and list those that stay with the webhook")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("api-version", cobra.FixedCompletions(export.APIVersions, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (o *exportOptions) run(streams Streams) error {
	if o.kubernetesVersion != "" {
		release, err := utilversion.ParseGeneric(o.kubernetesVersion)
		if err != nil || release.Major() != 1 || release.Minor() == 0 {
			return fmt.Errorf("--kubernetes-version: %q is not a version of Kubernetes, such as 1.35", o.kubernetesVersion)
		}
		o.options.Minor = int(release.Minor())
	}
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
