package cli

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/homedir"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
)

// liveFlags are for the commands that run rules on a cluster's objects.
type liveFlags struct {
	ruleFlags
	mutations  bool
	registries registryFlags
	connection connectionFlags
}

func (f *liveFlags) addFlags(cmd *cobra.Command) {
	f.ruleFlags.addFlags(cmd)
	cmd.Flags().BoolVar(&f.mutations, "mutations", false, "use the Mutations that are stored in the cluster")
	f.registries.addFlags(cmd)
	f.connection.addFlags(cmd.Flags())
	cmd.Flags().SortFlags = false // Keeps the command's own flags apart from kubectl's.
}

func (f *liveFlags) ruleSources() cluster.RuleSources {
	return cluster.RuleSources{Paths: f.paths, Presets: f.presets, Mutations: f.mutations}
}

func (f *liveFlags) loader(client *cluster.Client, notes io.Writer) cluster.Loader {
	warn := func(message string) { fmt.Fprintln(notes, "warning:", message) }
	return cluster.Loader{Client: client, GivenCRDs: f.readCRDs, Warn: warn}
}

// connectionFlags are kubectl's flags that choose a cluster, a user and a namespace.
type connectionFlags struct {
	kubeconfigFile string
	cacheDir       string
	userExtras     []string
	overrides      clientcmd.ConfigOverrides
}

func (f *connectionFlags) addFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.kubeconfigFile, clientcmd.RecommendedConfigPathFlag, "", "Path to the kubeconfig file to use for CLI requests")
	flags.StringVar(&f.cacheDir, "cache-dir", defaultCacheDir(), "Directory for the cache of API discovery, which kubectl shares")

	names := clientcmd.RecommendedConfigOverrideFlags("")
	names.ClusterOverrideFlags.APIServer.ShortName = "s"
	// API servers no longer take a password. A flag with no name is not added.
	names.AuthOverrideFlags.Username = clientcmd.FlagInfo{}
	names.AuthOverrideFlags.Password = clientcmd.FlagInfo{}
	clientcmd.BindOverrideFlags(&f.overrides, flags, names)

	flags.StringArrayVar(&f.userExtras, "as-user-extra", nil, "Extra `KEY=VALUE` of the user to impersonate; may be repeated")
}

func defaultCacheDir() string {
	return cmp.Or(os.Getenv("KUBECACHEDIR"), filepath.Join(homedir.HomeDir(), ".kube", "cache"))
}

// kubeconfig looks where kubectl does: in --kubeconfig, KUBECONFIG, the home directory,
// and last the Pod's service account.
func (f *connectionFlags) kubeconfig() clientcmd.ClientConfig {
	search := clientcmd.NewDefaultClientConfigLoadingRules()
	search.ExplicitPath = f.kubeconfigFile

	overrides := f.overrides
	overrides.AuthInfo.ImpersonateUserExtra = parseUserExtras(f.userExtras)

	// With kubectl's defaults, the service account is used only if no flag alters the connection.
	// Without them it would be used in spite of --as, and would write with its own rights.
	search.DefaultClientConfig = &clientcmd.DefaultClientConfig
	overrides.ClusterDefaults = clientcmd.ClusterDefaults

	return clientcmd.NewNonInteractiveDeferredLoadingClientConfig(search, &overrides)
}

// parseUserExtras passes over an item that has no "=", as kubectl does. With no item
// left it returns nil, so that the extras in the kubeconfig stand.
func parseUserExtras(items []string) map[string][]string {
	extras := map[string][]string{}
	for _, item := range items {
		key, value, found := strings.Cut(item, "=")
		if found {
			extras[key] = append(extras[key], value)
		}
	}
	if len(extras) == 0 {
		return nil
	}
	return extras
}

// connect returns a client, which writes the API server's warnings to notes.
func (f *connectionFlags) connect(notes io.Writer) (*cluster.Client, error) {
	config, err := f.kubeconfig().ClientConfig()
	if err != nil {
		return nil, err
	}
	return cluster.Connect(config, cmp.Or(f.cacheDir, defaultCacheDir()), notes)
}

// namespace returns the one that -n names, or else that of the context or the Pod.
func (f *connectionFlags) namespace() (string, error) {
	namespace, _, err := f.kubeconfig().Namespace()
	return namespace, err
}

// namespaceFlag returns the value of -n, which is empty if it was not given.
func (f *connectionFlags) namespaceFlag() string { return f.overrides.Context.Namespace }
