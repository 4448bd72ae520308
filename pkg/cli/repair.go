package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/repair"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
)

const patchFlagUsage = "a JSON Patch: a JSON or YAML file, - for standard input, or the JSON itself"

type repairOptions struct {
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

A patch that needs no mending comes out unchanged. An operation with no single
meaning, such as an index past the end or a failed test, is an error.`,
		Example: `  # Mend a patch for a manifest.
  kubegraft repair -f deployment.yaml --patch patch.json

  # Mend a patch for a live object.
  kubectl get ksvc hello -o json | kubegraft repair -f - --patch \
    '[{"op":"add","path":"/spec/template/metadata/annotations/autoscaling.knative.dev/min-scale","value":1}]'`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return o.run(streams) },
	}
	cmd.Flags().StringVarP(&o.file, "filename", "f", "", "the object: a JSON or YAML file, or - for standard input")
	cmd.Flags().StringVarP(&o.patch, "patch", "p", "", patchFlagUsage)
	return cmd
}

func (o *repairOptions) run(streams Streams) error {
	switch {
	case o.file == "" || o.patch == "":
		return errors.New("give the object with -f and the patch with --patch")
	case o.file == "-" && o.patch == "-":
		return errors.New("only one of -f and --patch can read standard input")
	}
	document, err := readOneDocument(streams, o.file)
	if err != nil {
		return err
	}
	object, err := repair.Object(document)
	if err != nil {
		return err
	}
	patch, err := readPatch(streams, o.patch)
	if err != nil {
		return err
	}
	result, err := repair.Patch(object, patch, schema.NewCatalog())
	if err != nil {
		return err
	}
	for _, note := range result.Notes {
		fmt.Fprintln(streams.Err, note)
	}
	_, err = fmt.Fprintf(streams.Out, "%s\n", result.Patch)
	return err
}

// readPatch reads the value of --patch.
func readPatch(streams Streams, flag string) (yamldoc.Document, error) {
	if text := strings.TrimSpace(flag); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		return oneDocument("--patch", []byte(flag))
	}
	return readOneDocument(streams, flag)
}

func readOneDocument(streams Streams, path string) (yamldoc.Document, error) {
	name, data, err := readInput(streams, path)
	if err != nil {
		return yamldoc.Document{}, err
	}
	return oneDocument(name, data)
}

func oneDocument(name string, data []byte) (yamldoc.Document, error) {
	documents, err := yamldoc.Read(name, data)
	switch {
	case err != nil:
		return yamldoc.Document{}, err
	case len(documents) == 0:
		return yamldoc.Document{}, fmt.Errorf("%s: it is empty", name)
	case len(documents) > 1:
		return yamldoc.Document{}, fmt.Errorf("%s:%d: a second document starts here, but there must be just one", name, documents[1].Line)
	}
	return documents[0], nil
}
