package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
)

type applyOptions struct {
	ruleFlags
	requestFlags
	files                []string
	output               string
	inPlace, check       bool
	old                  string
	namespace            string
	namespaceFile        string
	namespaceLabels      map[string]string
	namespaceAnnotations map[string]string
}

func newApplyCommand(streams Streams) *cobra.Command {
	var o applyOptions
	cmd := &cobra.Command{
		Use:   "apply (--rules FILE|DIR | --preset NAME)... [-f FILE|DIR|-]...",
		Short: "Change manifests by rule, without a cluster",
		Long: `Apply runs the webhook's engine on manifests: YAML, JSON and Lists. It prints
them with only the intended edits; every other line stays as it was typed.

It never contacts a cluster, so the objects lack the defaults that an API server
would have filled in. With no -f it reads standard input, which makes it a Helm
post-renderer and a kustomize function too.

If a rule fails, apply prints and writes nothing, and exits with 2.`,
		Example: `  # See what a rule would change, and why.
  kubegraft apply --rules rules.yaml -f deployment.yaml -o diff --explain

  # Change the files of a directory.
  kubegraft apply --preset dns-single-request-reopen -f manifests/ --in-place

  # Fail a CI job if any manifest would change.
  kubegraft apply --rules rules/ -f manifests/ --check

  # Preview the update from the last commit's manifest to this one.
  git show HEAD:web.yaml | kubegraft apply --rules rules/ -f web.yaml --old -`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q; put -f before each file or directory", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd.Context(), streams) },
	}
	o.addFlags(cmd)
	return cmd
}

func (o *applyOptions) addFlags(cmd *cobra.Command) {
	o.ruleFlags.addFlags(cmd)
	o.requestFlags.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "a manifest `FILE`, a directory of them, or - for standard input; may be repeated")
	addChoice(cmd, &o.output, "output", "o", "the `FORMAT`: yaml (the input as typed; the default), json, patch or diff", formatYAML, formatJSON, formatPatch, formatDiff)
	flags.BoolVarP(&o.inPlace, "in-place", "i", false, "write the changes to the files instead of printing them")
	flags.BoolVar(&o.check, "check", false, "only name what would change, and exit with 1 if anything would")
	flags.StringVar(&o.old, "old", "", "a `FILE` or directory of stored objects; an object that has one is an UPDATE")
	flags.StringVarP(&o.namespace, "namespace", "n", "", `the namespace of objects that name none (default "default")`)
	flags.StringVar(&o.namespaceFile, "namespace-file", "", "a `FILE` or directory of Namespace objects, for their labels and annotations")
	flags.StringToStringVar(&o.namespaceLabels, "namespace-labels", nil, "labels of every namespace, as `KEY=VALUE`,...")
	flags.StringToStringVar(&o.namespaceAnnotations, "namespace-annotations", nil, "annotations of every namespace, as `KEY=VALUE`,...")
}

// complete checks the flags against each other, and fills in those that depend on others.
func (o *applyOptions) complete(streams Streams) error {
	if len(o.files) == 0 {
		if isTerminal(streams.In) {
			return errors.New("give the manifests with -f, or on standard input")
		}
		o.files = []string{stdinPath}
	}
	if o.output == "" && !o.inPlace && !o.check {
		o.output = formatYAML
	}
	fromStdin := slices.DeleteFunc(append([]string{o.old, o.namespaceFile}, o.files...), func(path string) bool { return path != stdinPath })
	switch {
	case o.inPlace && o.check:
		return errors.New("--check changes nothing, so it does not go with --in-place")
	case len(fromStdin) > 1:
		return errors.New("standard input can be read only once")
	case o.inPlace && slices.Contains(o.files, stdinPath):
		return errors.New("--in-place cannot change standard input; name the files with -f")
	case o.inPlace && o.output != "" && o.output != formatDiff:
		return errors.New("--in-place keeps each file's format; the only output that goes with it is -o diff")
	}
	return nil
}

func (o *applyOptions) run(ctx context.Context, streams Streams) error {
	if err := o.complete(streams); err != nil {
		return err
	}
	notes := bufio.NewWriter(streams.Err)
	defer notes.Flush()
	cluster, files, err := o.prepare(ctx, streams.In, notes)
	if err != nil {
		return err
	}
	// Nothing is printed or written until every document has been dealt with.
	out := applyOutput{format: o.output}
	var failures []ruleFailure
	visit := func(revision yamledit.Revision, outcomes []outcome) {
		out.add(revision, outcomes)
		failures = append(failures, o.fatalFailures(outcomes, notes)...)
	}
	for _, file := range files {
		if err := cluster.mutateFile(ctx, file, visit); err != nil {
			return err
		}
	}
	if len(failures) > 0 {
		return stoppedBy(failures)
	}
	if err := cluster.stored.checkTaken(); err != nil {
		return err
	}
	if o.inPlace {
		if err := yamledit.WriteAll(files); err != nil {
			return err
		}
	}
	if o.inPlace || o.check {
		out.nameChanged(notes, o.inPlace)
	}
	if err := errors.Join(notes.Flush(), out.write(streams.Out, files)); err != nil {
		return err
	}
	if o.check && slices.ContainsFunc(files, (*yamledit.File).Changed) {
		return errFindings
	}
	return nil
}

// fatalFailures returns the failures that stop the command. It writes the
// warnings of the other objects only, so that no failure is told twice.
func (o *applyOptions) fatalFailures(outcomes []outcome, notes io.Writer) []ruleFailure {
	var fatal []ruleFailure
	for _, outcome := range outcomes {
		if slices.ContainsFunc(outcome.failures, o.isFatal) {
			fatal = append(fatal, outcome.failures...)
		} else {
			outcome.writeWarnings(notes)
		}
	}
	return fatal
}

// stoppedBy lists the failures, and names the flag that gets past them if it would.
func stoppedBy(failures []ruleFailure) error {
	if slices.ContainsFunc(failures, ruleFailure.denies) {
		return joinFailures(failures)
	}
	return fmt.Errorf("%w\nnothing was printed or written; --warn-on-failure goes on without the edits of a rule that fails", joinFailures(failures))
}

// prepare loads the rules and reads every file.
func (o *applyOptions) prepare(ctx context.Context, stdin io.Reader, notes io.Writer) (cluster *offline, files []*yamledit.File, err error) {
	cluster = &offline{requestFlags: o.requestFlags, namespace: o.namespace, notes: notes}
	if cluster.rules, cluster.catalog, err = o.loadIfGiven(); err != nil {
		return nil, nil, err
	}
	if files, err = readManifests(ctx, stdin, o.files...); err != nil {
		return nil, nil, err
	}
	cluster.namespaces = &fileNamespaces{inputs: files, labels: o.namespaceLabels, annotations: o.namespaceAnnotations, notes: notes}
	if err := cluster.readState(ctx, stdin, o.old, o.namespaceFile); err != nil {
		return nil, nil, err
	}
	return cluster, files, nil
}
