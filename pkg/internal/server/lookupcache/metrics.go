package lookupcache

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	watches, objects      prometheus.Gauge
	found, absent, failed prometheus.Counter
}

func newMetrics(registerer prometheus.Registerer) *metrics {
	factory := promauto.With(registerer)
	reads := factory.NewCounterVec(prometheus.CounterOpts{
		Name: "kubegraft_lookup_direct_reads_total",
		Help: "Lookups that the cache could not answer, and that went to the API server.",
	}, []string{"outcome"})
	return &metrics{
		watches: factory.NewGauge(prometheus.GaugeOpts{Name: "kubegraft_lookup_watches", Help: "Watches that run for lookups."}),
		objects: factory.NewGauge(prometheus.GaugeOpts{Name: "kubegraft_lookup_cached_objects", Help: "Objects that those watches hold."}),
		found:   reads.WithLabelValues("found"),
		absent:  reads.WithLabelValues("absent"),
		failed:  reads.WithLabelValues("failed"),
	}
}

func (m *metrics) countRead(object []byte, err error) {
	switch {
	case err != nil:
		m.failed.Inc()
	case object == nil:
		m.absent.Inc()
	default:
		m.found.Inc()
	}
}
