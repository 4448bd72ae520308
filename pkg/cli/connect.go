package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
)

// liveFlags are for the commands that run rules on a cluster's objects.
type liveFlags struct {
	ruleFlags
	mutations  bool
	connection *genericclioptions.ConfigFlags
}

func (f *liveFlags) addFlags(cmd *cobra.Command) {
	f.ruleFlags.addFlags(cmd)
	cmd.Flags().BoolVar(&f.mutations, "mutations", false, "use the Mutations that are stored in the cluster")
	f.connection = genericclioptions.NewConfigFlags(true)
	f.connection.AddFlags(cmd.Flags())
	cmd.Flags().SortFlags = false // Keeps the command's own flags apart from kubectl's.
}

// catalogFor knows the built-in kinds as the cluster has them, the CRDs given as
// files and, for the other kinds, the cluster's CRDs.
func (f *liveFlags) catalogFor(ctx context.Context, client *cluster.Client, notes io.Writer, kinds ...kubeschema.GroupKind) (*kubeschema.Catalog, error) {
	given, err := f.readCRDs()
	if err != nil {
		return nil, err
	}
	stored, err := client.CRDs(ctx, kinds...)
	if err != nil {
		return nil, err
	}
	server, err := client.APIServer(ctx, kinds...)
	if err != nil {
		fmt.Fprintf(notes, "warning: fields that this cluster lacks will not be noticed: %v\n", err)
	}
	return kubeschema.NewClusterCatalog(server, slices.Concat(stored, given)...), nil
}

// loadLive returns the rules, checked against the cluster's schemas.
func (f *liveFlags) loadLive(ctx context.Context, client *cluster.Client, notes io.Writer) (*rule.Set, error) {
	var stored []rule.Definition
	files, err := load.Gather(f.paths, f.presets)
	if err == nil && f.mutations {
		stored, err = client.Mutations(ctx)
	}
	if err != nil {
		return nil, err
	}
	if len(files)+len(stored) == 0 {
		return nil, errors.New("found no rules to run; give some with --rules or --preset, as you must for those in the chart's values")
	}
	catalog, err := f.catalogFor(ctx, client, notes, rule.KindsOf(slices.Concat(files, stored))...)
	if err != nil {
		return nil, err
	}
	rules, err := compileLive(files, stored, catalog, notes)
	if err != nil {
		return nil, err
	}
	if len(rules.Rules()) == 0 {
		return nil, errors.New("found no rules to run: every one is left out")
	}
	return rules, nil
}

// compileLive leaves out the rules and the kinds that the server would not run either.
func compileLive(files, stored []rule.Definition, catalog *kubeschema.Catalog, notes io.Writer) (*rule.Set, error) {
	fromFiles, err := rule.CompileAll(files, catalog)
	if err != nil {
		return nil, err
	}
	rules := slices.Clone(fromFiles.Rules())
	for _, definition := range stored {
		if slices.ContainsFunc(files, func(d rule.Definition) bool { return d.Name() == definition.Name() }) {
			fmt.Fprintf(notes, "warning: Mutation %s is left out: a file or preset has its name\n", definition.Name())
		} else if r, err := rule.Compile(definition, catalog); err != nil {
			fmt.Fprintf(notes, "warning: Mutation %s is left out: %v\n", definition.Name(), err)
		} else {
			rules = append(rules, r)
		}
	}
	for _, r := range rules {
		if r.Unsupported != nil {
			fmt.Fprintf(notes, "warning: %v\n", r.Unsupported)
		}
	}
	return rule.NewSet(catalog, slices.DeleteFunc(rules, func(r *rule.Rule) bool { return len(r.Kinds) == 0 })...)
}
