package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/internal/manifest"
	"github.com/kubegraft/kubegraft/pkg/internal/yamldoc"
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
post-renderer and a kustomize function too.`,
		Example: `  # See what a rule would change, and why.
  kubegraft apply --rules rules.yaml -f deployment.yaml -o diff --explain

  # Change the files of a directory.
  kubegraft apply --preset dns-single-request-reopen -f manifests/ --in-place

  # Fail a CI job if any manifest would change.
  kubegraft apply --rules rules/ -f manifests/ --check

  # Preview an update of a live object.
  kubectl get deployment web -o yaml | kubegraft apply --rules rules/ -f web.yaml --old -`,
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
	flags.StringVarP(&o.output, "output", "o", "", "the `FORMAT`: yaml (the input as typed; the default), json, patch or diff")
	flags.BoolVarP(&o.inPlace, "in-place", "i", false, "write the changes to the files instead of printing them")
	flags.BoolVar(&o.check, "check", false, "only name what would change, and exit with 1 if anything would")
	flags.StringVar(&o.old, "old", "", "a `FILE` or directory of stored objects; an object that has one is an UPDATE")
	flags.StringVarP(&o.namespace, "namespace", "n", "", `the namespace of objects that name none (default "default")`)
	flags.StringVar(&o.namespaceFile, "namespace-file", "", "a `FILE` or directory of Namespace objects, for their labels and annotations")
	flags.StringToStringVar(&o.namespaceLabels, "namespace-labels", nil, "labels of every namespace, as `KEY=VALUE`,...")
	flags.StringToStringVar(&o.namespaceAnnotations, "namespace-annotations", nil, "annotations of every namespace, as `KEY=VALUE`,...")
	cmd.MarkFlagsMutuallyExclusive("in-place", "check")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(applyFormats, cobra.ShellCompDirectiveNoFileComp)))
}

// complete checks the flags against each other, and fills in those that depend on others.
func (o *applyOptions) complete(streams Streams) error {
	if len(o.files) == 0 {
		if isTerminal(streams.In) {
			return errors.New("give the manifests with -f, or on standard input")
		}
		o.files = []string{"-"}
	}
	if o.output == "" && !o.inPlace && !o.check {
		o.output = formatYAML
	}
	fromStdin := slices.DeleteFunc(append([]string{o.old, o.namespaceFile}, o.files...), func(path string) bool { return path != "-" })
	switch {
	case o.output != "" && !slices.Contains(applyFormats, o.output):
		return fmt.Errorf("unknown output format %q; use yaml, json, patch or diff", o.output)
	case len(fromStdin) > 1:
		return errors.New("standard input can be read only once")
	case o.inPlace && slices.Contains(o.files, "-"):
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
	cluster, files, err := o.prepare(Streams{In: streams.In, Err: notes})
	if err != nil {
		return err
	}
	// Nothing is printed or written until every document has been dealt with.
	out := applyOutput{format: o.output}
	for _, file := range files {
		if err := cluster.mutateFile(ctx, file, out.add); err != nil {
			return err
		}
	}
	if err := cluster.stored.checkTaken(); err != nil {
		return err
	}
	if o.inPlace {
		if err := manifest.WriteAll(files); err != nil {
			return err
		}
	}
	if o.inPlace || o.check {
		out.nameChanged(notes, o.inPlace)
	}
	if err := errors.Join(notes.Flush(), out.write(streams.Out, files)); err != nil {
		return err
	}
	if o.check && slices.ContainsFunc(files, (*manifest.File).Changed) {
		return errFindings
	}
	return nil
}

// prepare loads the rules and reads every file.
func (o *applyOptions) prepare(streams Streams) (cluster *offline, files []*manifest.File, err error) {
	cluster = &offline{requestFlags: o.requestFlags, namespace: o.namespace, notes: streams.Err}
	if cluster.rules, cluster.catalog, err = o.loadIfGiven(); err != nil {
		return nil, nil, err
	}
	if files, err = readManifests(streams, o.files...); err != nil {
		return nil, nil, err
	}
	cluster.namespaces = &fileNamespaces{inputs: files, labels: o.namespaceLabels, annotations: o.namespaceAnnotations, notes: streams.Err}
	if err := cluster.readState(streams, o.old, o.namespaceFile); err != nil {
		return nil, nil, err
	}
	return cluster, files, nil
}

// readManifests reads files, the manifests in directories, and last of all standard input for "-".
func readManifests(streams Streams, paths ...string) ([]*manifest.File, error) {
	names, err := yamldoc.Files(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return path == "-" })...)
	if err != nil {
		return nil, err
	}
	if slices.Contains(paths, "-") {
		names = append(names, "-")
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: there is no .yaml, .yml or .json file here", paths[0])
	}
	files := make([]*manifest.File, len(names))
	for i, path := range names {
		name, data, err := readInput(streams, path)
		if err != nil {
			return nil, err
		}
		files[i] = &manifest.File{Name: name, Data: data}
	}
	return files, nil
}
