package cli

import (
	"errors"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/registry"
)

// registryFlags say which image registries rules may ask, and how.
type registryFlags struct {
	options registry.Options
}

func (f *registryFlags) addFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.options.Hosts, "registry", nil, "a `HOST` that images.resolve, images.labels and images.annotations may call; may be repeated (default none)")
	flags.StringVar(&f.options.CAFile, "registry-ca", "", "a PEM `FILE` of CAs to trust for registries, besides the system's")
	flags.StringVar(&f.options.CredentialsFile, "registry-credentials", "", "a `FILE` of credentials for registries, as in a pull secret's .dockerconfigjson (default none)")
}

// open returns nil if no host is listed.
func (f *registryFlags) open(log logr.Logger) (engine.Registries, error) {
	if len(f.options.Hosts) == 0 {
		if f.options.CAFile != "" || f.options.CredentialsFile != "" {
			return nil, errors.New("--registry-ca and --registry-credentials need --registry, which lists the hosts to ask")
		}
		return nil, nil
	}
	options := f.options
	options.Logger = log
	client, err := registry.New(options)
	if err != nil {
		return nil, err
	}
	return client, nil
}
