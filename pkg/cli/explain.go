package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster/explain"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
)

type explainOptions struct {
	liveFlags
	file   string
	output string
}

func newExplainCommand(streams Streams) *cobra.Command {
	o := explainOptions{output: formatText}
	cmd := &cobra.Command{
		Use:   "explain (TYPE/NAME | TYPE NAME | -f FILE) [FIELD]",
		Short: "Say which rule wrote which field of an object",
		Long: `Explain says which rule wrote which field of an object, what that replaced, and
whether it has been changed since. It reads that from the object's own record,
so permission to get the object is enough. It writes nothing.

If you can read the installed rules, it also says why each of the others did not
change the object, and what they do to a workload's Pods.

FIELD keeps the answer to one field and all that is below it.`,
		Example: `  # See what rules have done to a Pod.
  kubegraft explain pod/web-0

  # Ask why its containers have these images.
  kubegraft explain pod/web-0 spec.containers.image

  # Read the record of an object that was saved, with no cluster.
  kubegraft explain -f saved.yaml`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd.Context(), streams, args) },
	}
	cmd.Flags().StringVarP(&o.file, "filename", "f", "", "a `FILE` of saved objects, or - for standard input, to read in place of the cluster")
	addChoice(cmd, &o.output, "output", "o", "the `FORMAT`: text or json", formatText, formatJSON)
	o.addFlags(cmd)
	// Without the webhook's credentials a registry may refuse, and a rule that works would seem to fail.
	cmd.Flags().Lookup("registry").Usage = "a `HOST` that rules may ask about images; may be repeated (default none)"
	return cmd
}

func (o *explainOptions) run(ctx context.Context, streams Streams, args []string) error {
	if o.file != "" {
		return o.explainFile(ctx, streams, args)
	}
	typeName, name, field, err := parseExplainArgs(args)
	if err != nil {
		return err
	}
	client, reference, err := o.connection.locate(streams.Err, typeName, name)
	if err != nil {
		return err
	}
	object, err := client.Get(ctx, reference)
	if err != nil {
		return err
	}

	if !o.given() {
		o.mutations = true
	}
	setup, err := o.loader(client, streams.Err).Setup(ctx, o.ruleSources())
	switch {
	case err == nil:
		return o.explainWithRules(ctx, streams.Out, client, setup, object, field)
	case o.given() || ctx.Err() != nil:
		return err
	}
	// The record has most of the answer, and needs no rules.
	if err := o.explainRecord(streams.Out, object, field); err != nil {
		return err
	}
	o.noteUnreadRules(streams.Err, err)
	return nil
}

// parseExplainArgs takes both TYPE/NAME and TYPE NAME, as kubectl does.
func parseExplainArgs(args []string) (typeName, name, field string, err error) {
	words := args
	if len(args) > 0 {
		words = append(strings.SplitN(args[0], "/", 2), args[1:]...)
	}
	if len(words) < 2 || len(words) > 3 || words[0] == "" || words[1] == "" || strings.Contains(words[1], "/") {
		return "", "", "", fmt.Errorf("name one object as TYPE/NAME, such as pod/web-0, and at most one field; got %q", strings.Join(args, " "))
	}
	if len(words) == 3 {
		field = words[2]
	}
	return words[0], words[1], field, nil
}

func (o *explainOptions) noteUnreadRules(notes io.Writer, err error) {
	switch {
	case !apierrors.IsForbidden(err):
		fmt.Fprintln(notes, "note: this is from the record alone:", printable(err.Error()))
	case o.output == formatText:
		fmt.Fprintln(notes, "note: with the chart's read-only ClusterRole you would also see why other rules did not fire")
	}
}

func (o *explainOptions) explainWithRules(
	ctx context.Context, out io.Writer, client *cluster.Client, setup *cluster.Setup, object *jsontree.Node, field string,
) error {
	registries, err := o.registries.open(logr.Discard())
	if err != nil {
		return err
	}
	question, err := explain.NewQuestion(object, field, setup.Rules)
	if err != nil {
		return err
	}
	judge := explain.Judge{Setup: setup, Client: client, Registries: registries}
	explanation, err := judge.Explain(ctx, question)
	if err != nil {
		return err
	}
	return writeExplanation(out, o.output, explanation)
}

func (o *explainOptions) explainRecord(out io.Writer, object *jsontree.Node, field string) error {
	question, err := explain.NewQuestion(object, field, nil)
	if err != nil {
		return err
	}
	return writeExplanation(out, o.output, explain.FromRecord(question))
}

func (o *explainOptions) explainFile(ctx context.Context, streams Streams, args []string) error {
	if o.given() || o.mutations {
		return errors.New("-f reads only the record; to run rules on a file, use kubegraft apply --explain")
	}
	if len(args) > 1 {
		return fmt.Errorf("with -f, give at most one field; got %q", strings.Join(args, " "))
	}
	file, err := offline.ReadFileOrStdin(ctx, streams.In, o.file)
	if err != nil {
		return err
	}
	found := false
	for document, err := range yamlread.Manifests(file.Name, file.Data) {
		if err != nil {
			return err
		}
		for _, object := range yamlread.Objects(document) {
			if found && o.output == formatText {
				fmt.Fprintln(streams.Out)
			}
			found = true
			if err := o.explainRecord(streams.Out, object.Value, strings.Join(args, "")); err != nil {
				return fmt.Errorf("%s:%d: %w", object.File, object.Line, err)
			}
		}
	}
	if !found {
		return fmt.Errorf("%s: there is no object here", file.Name)
	}
	return nil
}
