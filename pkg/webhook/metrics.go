package webhook

import (
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/utils/lru"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// outcome is how a request ended.
type outcome string

const (
	outcomePatched   outcome = "patched"
	outcomeUnchanged outcome = "unchanged"
	outcomeDenied    outcome = "denied"
	outcomeFault     outcome = "fault"   // Admitted after a panic or a failed verification, with the edits that were not affected.
	outcomeInvalid   outcome = "invalid" // Malformed, or past a limit.
	outcomeTimeout   outcome = "timeout"
	outcomeShed      outcome = "shed" // It would have started too late.
)

var outcomes = []outcome{
	outcomePatched, outcomeUnchanged, outcomeDenied, outcomeFault, outcomeInvalid, outcomeTimeout, outcomeShed,
}

func outcomeOf(result engine.Result) outcome {
	switch {
	case result.Denial != "":
		return outcomeDenied
	case result.Fault != nil:
		return outcomeFault
	case len(result.Patch) > 0:
		return outcomePatched
	default:
		return outcomeUnchanged
	}
}

// maxRuleLabels is how many rules have series at once. Past it, the rule that was
// counted longest ago loses its series, so that those of deleted rules cannot pile up.
const maxRuleLabels = 2000

// metrics is one collector, so that it is registered whole or not at all.
type metrics struct {
	requests             *prometheus.CounterVec
	duration             *prometheus.HistogramVec
	rules                *prometheus.CounterVec
	verificationFailures prometheus.Counter
	panics               prometheus.Counter

	// mu keeps recentRules and the series of rules in step.
	mu          sync.Mutex
	recentRules *lru.Cache
}

// registerMetrics returns the metrics that the registry already has from another
// handler, or else new ones. Without a registry, they are counted but not exported.
func registerMetrics(registry prometheus.Registerer) *metrics {
	m := newMetrics()
	if registry == nil {
		return m
	}
	err := registry.Register(m)
	if taken, ok := errors.AsType[prometheus.AlreadyRegisteredError](err); ok {
		return taken.ExistingCollector.(*metrics)
	}
	if err != nil {
		panic(err) // As MustRegister does: something else has taken our names.
	}
	return m
}

func newMetrics() *metrics {
	m := &metrics{
		requests: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "kubegraft_admission_requests_total",
			Help: "Admission reviews, by outcome: patched, unchanged, denied, fault, invalid, timeout or shed.",
		}, []string{"outcome"}),
		duration: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name:    "kubegraft_admission_duration_seconds",
			Help:    "Time from a review's headers to its answer, by outcome.",
			Buckets: []float64{.00025, .0005, .001, .0025, .005, .01, .025, .05, .1, .25, .5, 1, 2.5, 5, 10},
		}, []string{"outcome"}),
		rules: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "kubegraft_rule_outcomes_total",
			Help: "Reviews in which a rule was applied, audited, guarded (wholly or in part) or failed, or a default of its stood back.",
		}, []string{"rule", "outcome"}),
		verificationFailures: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "kubegraft_verification_failures_total",
			Help: "Patches that were withheld because they failed their replay.",
		}),
		panics: prometheus.NewCounter(prometheus.CounterOpts{
			Name: "kubegraft_panics_total",
			Help: "Panics recovered while answering a review.",
		}),
	}
	m.recentRules = lru.NewWithEvictionFunc(maxRuleLabels, func(name lru.Key, _ any) {
		m.rules.DeletePartialMatch(prometheus.Labels{"rule": name.(string)})
	})
	// An alert on a rate sees the first event only if the series began at zero.
	for _, o := range outcomes {
		m.requests.WithLabelValues(string(o))
	}
	return m
}

func (m *metrics) collectors() []prometheus.Collector {
	return []prometheus.Collector{m.requests, m.duration, m.rules, m.verificationFailures, m.panics}
}

func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	for _, c := range m.collectors() {
		c.Describe(out)
	}
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	for _, c := range m.collectors() {
		c.Collect(out)
	}
}

func (m *metrics) observeRequest(o outcome, took time.Duration) {
	m.requests.WithLabelValues(string(o)).Inc()
	m.duration.WithLabelValues(string(o)).Observe(took.Seconds())
}

func (m *metrics) observeResult(result engine.Result) {
	if result.Fault != nil {
		switch result.Fault.Kind {
		case engine.FaultVerification:
			m.verificationFailures.Inc()
		case engine.FaultPanic:
			m.panics.Inc()
		}
	}
	for _, trace := range result.Trace {
		if len(trace.StoodBack) > 0 {
			m.countRule(trace.Rule, stoodBack)
		}
		if trace.Outcome == engine.Skipped || trace.Outcome == engine.Unchanged {
			continue
		}
		m.countRule(trace.Rule, trace.Outcome)
		// A rule that a guard stopped only in part counts as both applied and guarded.
		if trace.Outcome == engine.Applied && len(trace.Held) > 0 {
			m.countRule(trace.Rule, engine.Guarded)
		}
	}
}

// stoodBack is counted, beside the rule's outcome, when one of its defaults was
// left out. Nothing else would show that to an operator.
const stoodBack engine.Outcome = "stood_back"

func (m *metrics) countRule(name string, o engine.Outcome) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.recentRules.Add(name, nil)
	m.rules.WithLabelValues(name, string(o)).Inc()
}
