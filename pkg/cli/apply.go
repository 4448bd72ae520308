package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/offline"
)

type applyOptions struct {
	ruleFlags
	options    offline.Options
	state      offline.State
	sources    offline.Sources
	registries registryFlags
	files      []string
	// output is empty if nothing is to be printed.
	output  string
	inPlace bool
	check   bool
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

  # See what a Deployment's Pods would get from the rules that match Pod.
  kubegraft apply --rules rules.yaml -f deployment.yaml -o diff --pods

  # Give the rules a ConfigMap that they look up.
  kubegraft apply --rules rules.yaml -f deployment.yaml --objects settings.yaml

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
	addOfflineFlags(cmd, &o.options)
	addSourceFlags(cmd, &o.sources)
	o.registries.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringArrayVarP(&o.files, "filename", "f", nil, "a manifest `FILE`, a directory of them, or - for standard input; may be repeated")
	addChoice(cmd, &o.output, "output", "o", "the `FORMAT`: yaml (the input as typed; the default), json, patch or diff", formatYAML, formatJSON, formatPatch, formatDiff)
	flags.BoolVarP(&o.inPlace, "in-place", "i", false, "write the changes to the files instead of printing them")
	flags.BoolVar(&o.check, "check", false, "only name what would change, and exit with 1 if anything would")
	flags.StringVar(&o.state.OldPath, "old", "", "a `FILE` or directory of stored objects; an object that has one is an UPDATE")
	flags.StringVarP(&o.state.DefaultNamespace, "namespace", "n", "", `the namespace of objects that name none (default "default")`)
	flags.StringVar(&o.state.NamespacePath, "namespace-file", "", "a `FILE` or directory of Namespace objects, for their labels and annotations")
	flags.StringToStringVar(&o.state.NamespaceLabels, "namespace-labels", nil, "labels of every namespace, as `KEY=VALUE`,...")
	flags.StringToStringVar(&o.state.NamespaceAnnotations, "namespace-annotations", nil, "annotations of every namespace, as `KEY=VALUE`,...")
}

// complete fills in the flags whose defaults depend on others.
func (o *applyOptions) complete(stdin io.Reader) error {
	if len(o.files) == 0 {
		// Nobody types a manifest, so to wait for one on a terminal would look like a hang.
		if file, ok := stdin.(*os.File); ok && isTerminal(file) {
			return errors.New("give the manifests with -f, or on standard input")
		}
		o.files = []string{offline.StdinPath}
	}
	if o.output == "" && !o.inPlace && !o.check {
		o.output = formatYAML
	}
	o.state.Stdin = stdin
	o.state.Sources = []offline.Sources{o.sources}
	o.options.NeedFunctionConfig = !o.given()
	return nil
}

// validate checks the flags against each other.
func (o *applyOptions) validate() error {
	stdinReads := 0
	for _, path := range slices.Concat([]string{o.state.OldPath, o.state.NamespacePath}, o.sources.Objects, o.sources.Images, o.files) {
		if path == offline.StdinPath {
			stdinReads++
		}
	}
	switch {
	case o.inPlace && o.check:
		return errors.New("--check changes nothing, so it does not go with --in-place")
	case stdinReads > 1:
		return errors.New("standard input can be read only once")
	case o.inPlace && slices.Contains(o.files, offline.StdinPath):
		return errors.New("--in-place cannot change standard input; name the files with -f")
	case o.inPlace && o.output != "" && o.output != formatDiff:
		return errors.New("--in-place keeps each file's format; the only output that goes with it is -o diff")
	case o.inPlace && o.options.Pods && o.state.OldPath != "":
		return errors.New("--old holds back edits that would restart pods, and --pods --in-place would write them all the same; leave one of the three out")
	}
	return nil
}

func (o *applyOptions) run(ctx context.Context, streams Streams) error {
	if err := o.complete(streams.In); err != nil {
		return err
	}
	if err := o.validate(); err != nil {
		return err
	}
	notes := bufio.NewWriter(streams.Err)
	defer notes.Flush()
	o.options.Notes = notePrinter{out: notes, tellsOfAbsence: len(o.sources.Objects) == 0 || o.options.Explain}

	// Nothing is printed or written until every document has been dealt with,
	// so that an error never leaves half of the manifests changed.
	out, err := o.mutate(ctx)
	if err != nil {
		return err
	}

	if o.inPlace {
		if err := yamledit.WriteAll(out.files); err != nil {
			return err
		}
		out.listChanged(notes, "changed")
	}
	if o.check {
		out.listChanged(notes, "would change")
	}
	notesErr := notes.Flush()
	outErr := out.write(streams.Out)
	if err := errors.Join(notesErr, outErr); err != nil {
		return err
	}
	if o.check && slices.ContainsFunc(out.files, (*yamledit.File).Changed) {
		return errFindings
	}
	return nil
}

// mutate runs the rules on every manifest, in memory.
func (o *applyOptions) mutate(ctx context.Context) (*applyOutput, error) {
	rules, err := o.loadIfGiven()
	if err != nil {
		return nil, err
	}
	o.options.Registries, err = o.registries.open(logr.Discard())
	if err != nil {
		return nil, err
	}
	files, err := offline.ReadManifests(ctx, o.state.Stdin, o.files...)
	if err != nil {
		return nil, err
	}
	mutator, err := offline.NewMutator(ctx, rules, files, o.state, o.options)
	if err != nil {
		return nil, err
	}

	out := &applyOutput{format: o.output, files: files}
	var failures []offline.Failure
	visit := func(result offline.Result) {
		out.add(result)
		for _, outcome := range result.Outcomes {
			// The warnings repeat the failures, so an object gets one or the other.
			if outcome.HasFatalFailure() {
				failures = append(failures, outcome.Failures...)
			} else {
				outcome.ReportWarnings(o.options.Notes)
			}
		}
	}
	for _, file := range files {
		err := mutator.MutateFile(ctx, file, visit)
		if errors.Is(err, offline.ErrNoRules) {
			return nil, errNoRules
		}
		if err != nil {
			return nil, err
		}
	}

	if len(failures) > 0 {
		return nil, stoppedBy(failures)
	}
	if err := mutator.CheckOldObjectsUsed(); err != nil {
		return nil, err
	}
	return out, nil
}

// stoppedBy lists the failures. It suggests --warn-on-failure unless one of them
// is a denial, which that flag would not get past.
func stoppedBy(failures []offline.Failure) error {
	err := offline.JoinFailures(failures)
	if slices.ContainsFunc(failures, func(failure offline.Failure) bool { return failure.Denies }) {
		return err
	}
	return fmt.Errorf("%w\nnothing was printed or written; --warn-on-failure goes on without the edits of a rule that fails", err)
}
