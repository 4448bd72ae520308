package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
	"github.com/kubegraft/kubegraft/pkg/internal/repair"
)

type repairOptions struct {
	crdFlag
	file, patch string
}

func newRepairCommand(streams Streams) *cobra.Command {
	var o repairOptions
	cmd := &cobra.Command{
		Use:   "repair -f OBJECT --patch PATCH",
		Short: "Mend a hand-written JSON Patch so that it applies",
		Long: `Print a JSON Patch that applies to the object, and explain each mend on
standard error: missing or null parents, /- on a missing list, replace of an
absent key, an unescaped / in a label or annotation key, and a number or boolean
where Kubernetes wants a string.

The result never wipes a map or a list that is not in the given object: on a live
object that has one there, it keeps it or fails. Only a replace or a remove of
a value drops what is in it.

A patch that needs no mending comes out unchanged. An operation with no single
meaning, such as an index past the end or a failed test, is an error.`,
		Example: `  # Mend a patch for a manifest.
  kubegraft repair -f deployment.yaml --patch patch.json

  # Mend a patch for a live object.
  kubectl get ksvc hello -o json | kubegraft repair -f - --patch \
    '[{"op":"add","path":"/spec/template/metadata/annotations/autoscaling.knative.dev/min-scale","value":1}]'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), streams) },
	}
	cmd.Flags().StringVarP(&o.file, "filename", "f", "", "the `OBJECT`: a JSON or YAML file, or - for standard input")
	cmd.Flags().StringVarP(&o.patch, "patch", "p", "", patchFlagUsage)
	o.addFlags(cmd)
	return cmd
}

func (o *repairOptions) run(ctx context.Context, streams Streams) error {
	switch {
	case o.file == "" || o.patch == "":
		return errors.New("give the object with -f and the patch with --patch")
	case o.file == offline.StdinPath && o.patch == offline.StdinPath:
		return errors.New("only one of -f and --patch can read standard input")
	}
	file, err := offline.ReadFileOrStdin(ctx, streams.In, o.file)
	if err != nil {
		return err
	}
	document, err := yamlread.ReadOneManifest(file.Name, file.Data)
	if err != nil {
		return err
	}
	offline.ReportSlips(notePrinter{out: streams.Err}, document)
	object, err := repair.Object(document)
	if err != nil {
		return err
	}
	patch, err := readPatch(ctx, streams.In, o.patch)
	if err != nil {
		return err
	}
	catalog, err := o.catalog()
	if err != nil {
		return err
	}
	result, err := repair.Patch(object, patch, catalog)
	if err != nil {
		return err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(streams.Err, note)
	}
	_, err = streams.Out.Write(patchLine(result.Patch))
	return err
}
