package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"strings"
	"time"

	"github.com/go-logr/logr"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/klog/v2"
	controllerlog "sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/server"
)

const (
	defaultPreset        = "dns-single-request-reopen"
	defaultShutdownDelay = 5 * time.Second
)

type serveFlags struct {
	rules      ruleFlags
	options    server.Options
	logLevel   string
	useCluster bool
	cluster    server.ClusterOptions
	kubeconfig string
}

func newServeCommand(streams Streams) *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the admission webhook",
		Long: `Serve answers AdmissionReviews at POST /mutate, over HTTPS. Rule files and
certificates are read again when they change. A bad rule is logged and stops no
other; a bad edit keeps the last good version of the rule or certificate.

With no rules, presets or --cluster it runs ` + defaultPreset + `.
With no --cert-dir it makes its own certificate. Without --cluster it reads no
kubeconfig and contacts no cluster. With it, the three default addresses cover
every interface, not just loopback.`,
		Example: `  # Try it out: no cluster, certificate or file is needed.
  kubegraft serve

  # Serve a directory of rules and a preset with your own certificate.
  kubegraft serve --rules rules/ --preset run-as-non-root --cert-dir certs/ --listen :9443

  # Run the cluster's Mutations and keep the registration current, as the chart does.
  kubegraft serve --cluster --namespace kubegraft-system`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			options, err := flags.serverOptions(cmd.Flags())
			if err != nil {
				return err
			}
			if options.Logger, err = setUpLogging(streams.Err, flags.logLevel); err != nil {
				return err
			}
			server.BoundMemory(options.Logger)
			return server.Run(cmd.Context(), options)
		},
	}
	flags.addFlags(cmd)
	return cmd
}

func (f *serveFlags) addFlags(cmd *cobra.Command) {
	f.rules.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.options.OptOutLabel, "opt-out-label", v1alpha1.DefaultOptOutLabel, "leave alone objects and pod templates that have this `LABEL` set to \"true\"; empty for none")
	flags.StringVar(&f.options.Listen, "listen", "127.0.0.1:9443", "`HOST:PORT` of the webhook")
	flags.StringVar(&f.options.MetricsAddress, "metrics-bind-address", "127.0.0.1:9444", "`HOST:PORT` of /metrics, or 0 for none")
	flags.StringVar(&f.options.HealthAddress, "health-probe-bind-address", "127.0.0.1:9445", "`HOST:PORT` of /healthz and /readyz, or 0 for none")
	flags.StringVar(&f.options.CertDir, "cert-dir", "", "`DIR` with tls.crt, tls.key and optionally ca.crt (default a certificate of its own)")
	flags.StringVar(&f.options.ClientCA, "client-ca", "", "admit only clients with a certificate from a CA in this `FILE`")
	flags.DurationVar(&f.options.ShutdownDelay, "shutdown-delay", 0, "how long to go on serving, unready, after SIGTERM (default 5s with --cluster or a given probe address, else 0)")
	flags.StringVar(&f.logLevel, "log-level", "info", "`LEVEL` of the log: debug, info or error")
	flags.BoolVar(&f.useCluster, "cluster", false, "also run the cluster's Mutations, and keep the webhook's registration current")
	flags.StringVar(&f.kubeconfig, "kubeconfig", "", "with --cluster, the kubeconfig `FILE` (default as kubectl's, else the Pod's service account)")
	flags.StringVar(&f.cluster.Namespace, "namespace", "", "with --cluster, the `NAMESPACE` that kubegraft is installed in (default the kubeconfig's or the Pod's)")
	flags.StringVar(&f.cluster.Name, "name", "kubegraft", "with --cluster, the `NAME` of its Service, Deployment, Lease and webhook configurations")
	flags.BoolVar(&f.cluster.FilterByLabels, "filter-by-labels", false, "with --cluster, have the API server skip objects whose labels no rule selects, even if a later webhook adds the label")
}

func (f *serveFlags) serverOptions(flags *pflag.FlagSet) (options server.Options, err error) {
	options = f.options
	// An empty address, as from an unset variable, would open a port on every interface.
	for name, address := range map[string]string{"metrics-bind-address": options.MetricsAddress, "health-probe-bind-address": options.HealthAddress} {
		if _, _, err := net.SplitHostPort(address); err != nil && address != server.Off {
			return options, fmt.Errorf("--%s is %q, but must be HOST:PORT, or 0 for none", name, address)
		}
	}
	if options.ShutdownDelay < 0 {
		return options, errors.New("--shutdown-delay cannot be negative")
	}
	if options.OptOutLabel != "" && validation.IsQualifiedName(options.OptOutLabel) != nil {
		return options, fmt.Errorf("--opt-out-label is %q, but must be the key of a label, such as %s", options.OptOutLabel, v1alpha1.DefaultOptOutLabel)
	}
	options.Paths, options.Presets = f.rules.paths, f.rules.presets
	if options.Catalog, err = f.rules.catalog(); err != nil {
		return options, err
	}
	// Going unready first is of use only to a server that something probes.
	probed := flags.Changed("health-probe-bind-address") && options.HealthAddress != server.Off
	if !flags.Changed("shutdown-delay") && (probed || f.useCluster) {
		options.ShutdownDelay = defaultShutdownDelay
	}
	if f.useCluster {
		return options, f.addCluster(&options, flags)
	}
	for _, name := range []string{"kubeconfig", "namespace", "name", "filter-by-labels"} {
		if flags.Changed(name) {
			return options, fmt.Errorf("--%s needs --cluster", name)
		}
	}
	if !f.rules.given() {
		options.Presets = []string{defaultPreset}
	}
	return options, nil
}

func (f *serveFlags) addCluster(options *server.Options, flags *pflag.FlagSet) (err error) {
	if flags.Changed("crd") {
		return errors.New("--crd cannot be used with --cluster, which reads the cluster's CRDs")
	}
	for name, value := range map[string]string{"name": f.cluster.Name, "namespace": cmp.Or(f.cluster.Namespace, "default")} {
		if validation.IsDNS1123Label(value) != nil {
			return fmt.Errorf(`--%s is %q, but must be 1 to 63 lower-case letters, digits and inner "-"`, name, value)
		}
	}
	for name, address := range map[string]*string{
		"listen": &options.Listen, "metrics-bind-address": &options.MetricsAddress, "health-probe-bind-address": &options.HealthAddress,
	} {
		if !flags.Changed(name) {
			*address = strings.TrimPrefix(*address, "127.0.0.1")
		}
	}
	search := clientcmd.NewDefaultClientConfigLoadingRules()
	search.ExplicitPath = f.kubeconfig
	kubeconfig := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(search, &clientcmd.ConfigOverrides{})
	if f.cluster.Config, err = kubeconfig.ClientConfig(); clientcmd.IsEmptyConfig(err) {
		return errors.New("--cluster found no cluster: run in a Pod, set KUBECONFIG, or pass --kubeconfig")
	} else if err != nil {
		return err
	}
	if f.cluster.Namespace == "" {
		f.cluster.Namespace, _, err = kubeconfig.Namespace()
	}
	options.Cluster = &f.cluster
	return err
}

// logLevels stops at logr's V(1). Far below it, client-go logs whole objects.
var logLevels = map[string]slog.Level{"debug": -1, "info": slog.LevelInfo, "error": slog.LevelError}

// setUpLogging logs as JSON, or as text to a terminal, and sends the logs of
// libraries the same way. Their notes are shown only when debugging.
func setUpLogging(out io.Writer, levelName string) (logr.Logger, error) {
	level, known := logLevels[levelName]
	if !known {
		return logr.Logger{}, fmt.Errorf("--log-level is %q, but must be debug, info or error", levelName)
	}
	handler := newLogHandler(out, level)
	libraries := logr.FromSlogHandler(handler)
	if level == slog.LevelInfo {
		libraries = logr.FromSlogHandler(newLogHandler(out, slog.LevelError))
	}
	slog.SetDefault(slog.New(handler)) // net/http reports failed handshakes this way.
	controllerlog.SetLogger(libraries)
	klog.SetLogger(libraries)
	return logr.FromSlogHandler(handler), nil
}

func newLogHandler(out io.Writer, level slog.Level) slog.Handler {
	options := &slog.HandlerOptions{Level: level}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return slog.NewTextHandler(out, options)
	}
	return slog.NewJSONHandler(out, options)
}
