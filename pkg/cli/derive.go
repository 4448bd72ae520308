package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/derive"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
)

type deriveOptions struct {
	crdFlag
	options derive.Options
}

func newDeriveCommand(streams Streams) *cobra.Command {
	var o deriveOptions
	cmd := &cobra.Command{
		Use:   "derive BEFORE AFTER",
		Short: "Make a rule from a manifest before and after an edit",
		Long: `Derive prints the smallest rule that turns the one manifest into the other. It
proves that by running the rule. It needs no cluster, and passes over what a
cluster adds to an object, such as its status. One of the files may be - for
standard input.

The rule matches every object of the kind, so narrow its match before you
install it. If no rule can make an edit, the exit status is 1.`,
		Example: `  # Edit a copy of a manifest, and get the rule for that edit.
  kubegraft derive web.yaml edited.yaml --name time-zone > rule.yaml

  # Keep what somebody has changed in the cluster.
  kubectl get deployment web -o yaml | kubegraft derive web.yaml -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 2 {
				return errors.New("give two files: the manifest before the edit, and after it")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), streams, args[0], args[1]) },
	}
	cmd.Flags().StringVar(&o.options.Name, "name", "", "the rule's `NAME`, or the start of each if there are several (default: the object's kind and name)")
	cmd.Flags().BoolVar(&o.options.Templates, "templates", false, "keep a rule that overwrites in a pod template on the workload, though lint warns of it")
	o.addFlags(cmd)
	return cmd
}

func (o *deriveOptions) run(ctx context.Context, streams Streams, beforePath, afterPath string) error {
	if beforePath == offline.StdinPath && afterPath == offline.StdinPath {
		return errors.New("only one of the two files can be standard input")
	}
	if name := o.options.Name; name != "" && validation.IsDNS1123Subdomain(name) != nil {
		return fmt.Errorf(`--name: %q is not a valid name: lower-case letters, digits and inner "-" or "."`, name)
	}
	before, err := offline.ReadFileOrStdin(ctx, streams.In, beforePath)
	if err != nil {
		return err
	}
	after, err := offline.ReadFileOrStdin(ctx, streams.In, afterPath)
	if err != nil {
		return err
	}
	o.options.Catalog, err = o.catalog()
	if err != nil {
		return err
	}

	result, err := derive.Rules(ctx, derive.File{Name: before.Name, Data: before.Data}, derive.File{Name: after.Name, Data: after.Data}, o.options)
	for _, note := range result.Notes {
		fmt.Fprintln(streams.Err, note)
	}
	if refusal, isRefused := errors.AsType[*derive.Refusal](err); isRefused {
		if refusal.HeldBy != "" {
			refusal.Reason += fmt.Sprintf(" (%s guard: %s)", refusal.HeldBy, guardReasons[refusal.HeldBy])
		}
		fmt.Fprintln(streams.Err, refusal)
		return errFindings
	}
	if err != nil {
		return err
	}
	if result.YAML == nil {
		fmt.Fprintf(streams.Err, "%s and %s do not differ in anything that a rule would write, so there is no rule\n", before.Name, after.Name)
		return nil
	}
	_, err = streams.Out.Write(result.YAML)
	return err
}
