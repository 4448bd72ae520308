package webhook

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/kubegraft/kubegraft/pkg/engine"
)

// counts returns the series that are above zero, as "name label values".
func counts(t *testing.T, registry prometheus.Gatherer) map[string]float64 {
	t.Helper()
	families, err := registry.Gather()
	if err != nil {
		t.Fatal(err)
	}
	counts := map[string]float64{}
	for _, family := range families {
		for _, series := range family.GetMetric() {
			key := family.GetName()
			for _, label := range series.GetLabel() {
				key += " " + label.GetValue()
			}
			if n := series.GetCounter().GetValue() + float64(series.GetHistogram().GetSampleCount()); n > 0 {
				counts[key] = n
			}
		}
	}
	return counts
}

func TestMetrics(t *testing.T) {
	options := Options{Metrics: prometheus.NewPedanticRegistry()}
	held := []engine.Hold{{Guard: engine.GuardFrozen}}
	for _, result := range []engine.Result{
		{},
		patched,
		{Patch: patched.Patch, Trace: []engine.RuleTrace{
			{Rule: "first", Outcome: engine.Applied, Held: held},
			{Rule: "second", Outcome: engine.Guarded, Held: held},
			{Rule: "third", Outcome: engine.Audited},
			{Rule: "fourth", Outcome: engine.Failed},
			{Rule: "fifth", Outcome: engine.Unchanged, StoodBack: []engine.StoodBack{{}}},
		}},
		{Fault: &engine.Fault{Kind: engine.FaultVerification}},
		{Fault: &engine.Fault{Kind: engine.FaultPanic}, Denial: "no"},
	} {
		admit(t, NewHandler(always(result), options), reviewOf(`{}`))
	}
	panics := NewHandler(nil, options)
	admit(t, panics, reviewOf(`{}`))
	post(panics, "/", "{")

	want := map[string]float64{
		"kubegraft_rule_outcomes_total stood_back fifth": 1,
		"kubegraft_rule_outcomes_total applied first":    2,
		"kubegraft_rule_outcomes_total guarded first":    1,
		"kubegraft_rule_outcomes_total guarded second":   1,
		"kubegraft_rule_outcomes_total audited third":    1,
		"kubegraft_rule_outcomes_total failed fourth":    1,
		"kubegraft_verification_failures_total":          1,
		"kubegraft_panics_total":                         2,
	}
	for outcome, n := range map[string]float64{"unchanged": 1, "patched": 2, "fault": 2, "denied": 1, "invalid": 1} {
		want["kubegraft_admission_requests_total "+outcome] = n
		want["kubegraft_admission_duration_seconds "+outcome] = n
	}
	if diff := cmp.Diff(want, counts(t, options.Metrics.(prometheus.Gatherer))); diff != "" {
		t.Error(diff)
	}
}

func TestRulesThatComeAndGoLeaveBoundedSeries(t *testing.T) {
	const passing = maxRuleLabels + 100
	registry := prometheus.NewRegistry()
	m := registerMetrics(registry)
	for i := range passing {
		m.countRule("lasting", engine.Applied)
		m.countRule("passing-"+strconv.Itoa(i), engine.Applied)
	}
	got, series := counts(t, registry), 0
	for key := range got {
		if strings.HasPrefix(key, "kubegraft_rule_outcomes_total") {
			series++
		}
	}
	if lasting := got["kubegraft_rule_outcomes_total applied lasting"]; series != maxRuleLabels || lasting != passing {
		t.Errorf("%d series, and a count of %v for the lasting rule; want %d and %d", series, lasting, maxRuleLabels, passing)
	}
}
