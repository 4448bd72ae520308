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
	// OptOutLabel is as in engine.Options.
	OptOutLabel string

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
	// stopping ends when the server is told to stop, and serving when it does.
	stopping, serving context.Context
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
	defer context.AfterFunc(ctx, func() {
		options.Logger.Info("Stopping", "delay", options.ShutdownDelay.String())
		time.AfterFunc(options.ShutdownDelay, drain)
	})()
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
	return s.manager.Start(serving)
}

func (s *server) setUp() (err error) {
	s.files = rulestore.OpenFiles(s.Paths, s.Presets)
	if s.https, err = newHTTPSServer(s); err != nil {
		return err
	}
	if s.manager, err = s.newManager(); err != nil {
		return err
	}
	s.metrics = newMetrics(s)
	s.https.handle("/mutate", webhook.NewHandler(s, webhook.Options{Logger: s.Logger, Metrics: s.metrics.registry}))

	setUpSources := s.standAlone
	if s.Cluster != nil {
		setUpSources = s.joinCluster
	}
	if err := setUpSources(); err != nil {
		return err
	}
	return errors.Join(
		s.requireClientCA(),
		s.serveMetrics(),
		s.manager.Add(s.https),
		s.manager.AddHealthzCheck("ping", healthz.Ping),
		s.manager.AddReadyzCheck("serving", func(*http.Request) error { return s.ready() }),
	)
}

func (s *server) newManager() (manager.Manager, error) {
	options := manager.Options{
		HealthProbeBindAddress:  s.HealthAddress,
		Metrics:                 metricsserver.Options{BindAddress: Off}, // It can serve only the global registry.
		GracefulShutdownTimeout: new(drainTimeout),
	}
	if s.Cluster != nil {
		return s.Cluster.newManager(options)
	}
	// A manager needs a configuration, but connects only if asked for an object.
	return manager.New(&rest.Config{}, options)
}

// standAlone serves the rules in files, and knows nothing of namespaces.
func (s *server) standAlone() (err error) {
	log := s.Logger.WithName("rules")
	rules := &rulestore.Standalone{Files: s.files, Catalog: s.Catalog}
	load := func() error {
		set, err := rules.Load(log)
		if err != nil {
			return err
		}
		s.use(set, engine.Options{OptOutLabel: s.OptOutLabel}, nil)
		return nil
	}
	if err := load(); err != nil {
		return err
	}
	s.metrics.loadErrors("files", rules.Errors)
	if s.CertDir != "" {
		err = s.useCertDir(func() {})
	} else {
		s.certificate, err = certs.SelfSigned(s.https.hosts())
	}
	if err != nil {
		return err
	}
	return s.watch("rules", s.files, func() {
		if err := load(); err != nil {
			log.Error(err, "Kept the last good rules")
		}
	})
}

func (s *server) useCertDir(changed func()) error {
	directory, err := certs.OpenDirectory(s.CertDir)
	if err != nil {
		return fmt.Errorf("--cert-dir: %w", err)
	}
	s.certificate = directory
	return s.watch("cert-dir", directory, changed)
}

func (s *server) requireClientCA() (err error) {
	if s.ClientCA == "" {
		return nil
	}
	if s.https.clientCA, err = certs.OpenClientCA(s.ClientCA); err != nil {
		return fmt.Errorf("--client-ca: %w", err)
	}
	return s.watch("client-ca", s.https.clientCA, func() {})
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
	s.running.Store(&runningRules{set, engine.New((*engine.Rules)(set), options), observe})
	const maxNamed = 20
	var names []string
	for _, r := range set.Rules()[:min(len(set.Rules()), maxNamed)] {
		names = append(names, r.Name)
	}
	s.Logger.Info("Loaded rules", "count", len(set.Rules()), "rules", names)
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

// loaded says what the server still lacks in order to answer.
func (s *server) loaded() error {
	if s.running.Load() == nil {
		return errors.New("the rules are not loaded yet")
	}
	if s.awaitingTrust.Load() {
		return errors.New("the CA is not registered yet")
	}
	_, err := s.certificate.Certificate()
	return err
}

// ready does not ask for the registration. A replica that is out of the Service could
// not answer once that is back, and helm upgrade --wait could not finish.
func (s *server) ready() error {
	if s.stopping.Err() != nil {
		return errors.New("stopping")
	}
	if err := s.loaded(); err != nil {
		return err
	}
	return s.https.listening()
}
