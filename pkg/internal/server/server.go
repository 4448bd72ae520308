// Package server runs the webhook: it wires rules, certificates and, if there
// is one, the cluster into a controller-runtime manager.
package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	admissionv1 "k8s.io/api/admission/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/healthz"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/server/certs"
	"github.com/kubegraft/kubegraft/pkg/internal/server/rulestore"
	"github.com/kubegraft/kubegraft/pkg/webhook"
)

// Off is the address that switches metrics or probes off.
const Off = "0"

// drainTimeout outlasts the API server's longest timeoutSeconds.
const drainTimeout = 33 * time.Second

// Options configure Run.
type Options struct {
	// Paths and Presets name the rules, which are checked against Catalog.
	Paths, Presets []string
	Catalog        *kubeschema.Catalog
	// OptOutLabel and Installation are as in engine.Options.
	OptOutLabel, Installation string
	// Registries is nil if no registry may be asked.
	Registries engine.Registries

	Listen, MetricsAddress, HealthAddress string
	// CertDir, if empty, has the server make its own certificate.
	CertDir  string
	ClientCA string
	// ShutdownDelay is how long to go on serving, unready, once told to stop.
	ShutdownDelay time.Duration
	// Cluster is nil for a server that stands alone.
	Cluster *ClusterOptions
	Logger  logr.Logger
}

type server struct {
	Options
	manager     manager.Manager
	https       *httpsServer
	files       *rulestore.Files
	certificate certs.Source
	metrics     *metrics
	// running is nil until every source of rules has been read.
	running atomic.Pointer[runningRules]
	// awaitingTrust is set in a cluster until the replica has first tried to register its CA.
	awaitingTrust atomic.Bool
	// unregistered is set in a cluster unless the registration is known to cover every rule.
	unregistered atomic.Bool
	// stopping is cancelled when the server is told to stop. It then turns unready.
	stopping context.Context
	// serving is cancelled after the shutdown delay. The server then closes its port,
	// and finishes the requests in flight.
	serving context.Context
	// drained, if not nil, is called when the last request has been answered.
	drained func(context.Context)
}

type runningRules struct {
	set    *rule.Set
	engine *engine.Engine
	// observe, if not nil, is told of each result.
	observe observer
}

type observer func(*admissionv1.AdmissionRequest, engine.Result)

// Run serves until ctx ends. Then it turns unready, serves on for the shutdown
// delay, and finishes the requests in flight.
func Run(ctx context.Context, options Options) error {
	serving, drain := context.WithCancel(context.WithoutCancel(ctx))
	defer drain()
	stopWatching := context.AfterFunc(ctx, func() {
		options.Logger.Info("Stopping", "delay", options.ShutdownDelay.String())
		time.AfterFunc(options.ShutdownDelay, drain)
	})
	defer stopWatching()
	return run(ctx, serving, options)
}

// run turns unready when stopping ends, and drains when serving does.
func run(stopping, serving context.Context, options Options) error {
	stopping, stop := context.WithCancel(stopping)
	defer stop()
	serving, drain := context.WithCancel(serving)
	defer drain()
	s := &server{Options: options, stopping: stopping, serving: serving}
	if err := s.setUp(); err != nil {
		return err
	}
	if err := s.manager.Start(serving); err != nil {
		return err
	}
	if s.drained != nil {
		s.drained(context.WithoutCancel(serving))
	}
	return nil
}

func (s *server) setUp() error {
	s.files = rulestore.OpenFiles(s.Paths, s.Presets)
	var err error
	s.https, err = newHTTPSServer(s)
	if err != nil {
		return err
	}
	s.manager, err = s.newManager()
	if err != nil {
		return err
	}
	s.metrics = newMetrics(s)
	s.https.handle("/mutate", webhook.NewHandler(s, webhook.Options{Logger: s.Logger, Metrics: s.metrics.registry}))

	if s.Cluster != nil {
		err = s.joinCluster()
	} else {
		err = s.standAlone()
	}
	if err != nil {
		return err
	}
	return errors.Join(
		s.requireClientCA(),
		s.serveMetrics(),
		s.manager.Add(s.https),
		s.manager.AddHealthzCheck("ping", healthz.Ping),
		s.manager.AddReadyzCheck("serving", func(*http.Request) error { return s.checkReady() }),
	)
}

func (s *server) newManager() (manager.Manager, error) {
	options := manager.Options{
		HealthProbeBindAddress:  s.HealthAddress,
		GracefulShutdownTimeout: new(drainTimeout),
		// The manager's metrics server can serve only the global registry, so serveMetrics replaces it.
		Metrics: metricsserver.Options{BindAddress: Off},
	}
	if s.Cluster != nil {
		return s.Cluster.newManager(options)
	}
	// A manager needs a configuration, but connects only if asked for an object.
	return manager.New(&rest.Config{}, options)
}

func (s *server) useCertDir(changed func()) error {
	directory, err := certs.OpenDirectory(s.CertDir)
	if err != nil {
		return fmt.Errorf("--cert-dir: %w", err)
	}
	s.certificate = directory
	return s.watch("cert-dir", directory, changed)
}

func (s *server) requireClientCA() error {
	if s.ClientCA == "" {
		return nil
	}
	clientCA, err := certs.OpenClientCA(s.ClientCA)
	if err != nil {
		return fmt.Errorf("--client-ca: %w", err)
	}
	s.https.clientCA = clientCA
	return s.watch("client-ca", clientCA, func() {})
}

// reloader reads its files again whenever they change.
type reloader interface {
	Watch(ctx context.Context, log logr.Logger, changed func())
}

func (s *server) watch(name string, files reloader, changed func()) error {
	return s.manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		files.Watch(ctx, s.Logger.WithName(name), changed)
		return nil
	}))
}

// use puts a set of rules in force. Requests in flight finish with the old one.
func (s *server) use(set *rule.Set, options engine.Options, observe observer) {
	options.Registries = s.Registries
	options.WholeLists = true
	s.running.Store(&runningRules{
		set:     set,
		engine:  engine.New((*engine.Rules)(set), options),
		observe: observe,
	})
	const maxNamed = 20
	rules := set.Rules()
	var names []string
	for _, r := range rules[:min(len(rules), maxNamed)] {
		names = append(names, r.Name)
	}
	s.Logger.Info("Loaded rules", "count", len(rules), "rules", names)
}

// Mutate answers with the rules in force.
func (s *server) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	running := s.running.Load()
	result, err := running.engine.Mutate(ctx, request)
	if err == nil && running.observe != nil {
		running.observe(request, result)
	}
	return result, err
}
