package server

import (
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	controllermetrics "sigs.k8s.io/controller-runtime/pkg/metrics"
)

// metrics are those of the server's state. pkg/webhook adds those of requests.
type metrics struct {
	registry *prometheus.Registry
}

func newMetrics(s *server) *metrics {
	m := &metrics{registry: prometheus.NewRegistry()}
	m.flag("kubegraft_ready", "1 if the replica is ready and, in a cluster, its rules are registered, else 0.", func() bool {
		return s.checkReady() == nil && s.isRegistered()
	})
	m.gauge(prometheus.GaugeOpts{Name: "kubegraft_rules_loaded", Help: "Rules in force."}, func() int64 {
		if running := s.running.Load(); running != nil {
			return int64(len(running.set.Rules()))
		}
		return 0
	})
	m.gauge(prometheus.GaugeOpts{
		Name: "kubegraft_certificate_expiry_timestamp_seconds",
		Help: "When the serving certificate expires, or 0 until there is one.",
	}, func() int64 {
		if certificate, err := s.certificate.Certificate(); err == nil {
			return certificate.Leaf.NotAfter.Unix()
		}
		return 0
	})
	return m
}

func (m *metrics) loadErrors(source string, count func() int64) {
	m.gauge(prometheus.GaugeOpts{
		Name:        "kubegraft_rule_load_errors",
		Help:        "Problems in rule files and presets, rules that do not run in this cluster or lack their lookups, and kinds whose API is unavailable.",
		ConstLabels: prometheus.Labels{"source": source},
	}, count)
}

func (m *metrics) flag(name, help string, isSet func() bool) {
	m.gauge(prometheus.GaugeOpts{Name: name, Help: help}, func() int64 {
		if isSet() {
			return 1
		}
		return 0
	})
}

func (m *metrics) gauge(options prometheus.GaugeOpts, value func() int64) {
	promauto.With(m.registry).NewGaugeFunc(options, func() float64 { return float64(value()) })
}

func (s *server) serveMetrics() error {
	if s.MetricsAddress == Off {
		return nil
	}
	listener, err := net.Listen("tcp", s.MetricsAddress)
	if err != nil {
		return fmt.Errorf("--metrics-bind-address: %w", err)
	}
	registries := prometheus.Gatherers{s.metrics.registry, controllermetrics.Registry}
	mux := http.NewServeMux()
	mux.Handle("/metrics", promhttp.HandlerFor(registries, promhttp.HandlerOpts{}))
	return s.manager.Add(&manager.Server{
		Name:     "metrics",
		Listener: listener,
		Server:   &http.Server{Handler: mux, ReadTimeout: slowClient, WriteTimeout: slowClient, IdleTimeout: 2 * time.Minute},
	})
}
