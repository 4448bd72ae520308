package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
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

func (f *liveFlags) ruleSources() cluster.RuleSources {
	return cluster.RuleSources{Paths: f.paths, Presets: f.presets, Mutations: f.mutations}
}

func (f *liveFlags) loader(client *cluster.Client, notes io.Writer) cluster.Loader {
	warn := func(message string) { fmt.Fprintln(notes, "warning:", message) }
	return cluster.Loader{Client: client, GivenCRDs: f.readCRDs, Warn: warn}
}
