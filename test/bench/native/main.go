// Command native measures what it costs a real API server to create a Pod with no mutation, a
// policy that does nothing, a hand-written policy, an exported one and the webhook. It prints two tables.
//
//	go run ./test/bench/native [-each DURATION]
package main

import (
	"bytes"
	"context"
	_ "embed"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	registrationv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var rules = []string{"--preset", "dns-single-request-reopen,run-as-non-root", "--rules", testenv.Path("config/samples/proxy-env/rule.yaml")}

//go:embed handwritten.yaml
var handwritten []byte

// way is one way to mutate a Pod. Each has a namespace of its own.
type way struct {
	name, namespace string
	mutates         bool
}

func main() {
	each := flag.Duration("each", time.Minute, "how long to measure each row")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	failed := outsideTest(ctx, func(tb testing.TB) { run(tb, *each) })
	stop()
	if failed {
		os.Exit(1)
	}
}

func run(tb testing.TB, each time.Duration) {
	cluster := testenv.StartCluster(tb, testenv.Options{APIServerFlags: policies.APIServerFlags})
	ways := install(tb, cluster)

	var names []string
	for _, w := range ways {
		names = append(names, w.name)
	}
	rule := append([]string{"---"}, slices.Repeat([]string{"---:"}, len(ways))...)
	cpu := [][]string{append([]string{"API server's CPU for a Pod, ms"}, names...), rule}
	latency := [][]string{append([]string{"Median / 95th percentile, ms"}, names...), rule}
	for _, containers := range []int{2, 10, 50} {
		measure(tb, cluster, ways, containers, each/10) // To warm up.
		label := fmt.Sprint(containers, " containers")
		cpuRow, latencyRow := []string{label}, []string{label}
		for _, cost := range measure(tb, cluster, ways, containers, each) {
			times := slices.Sorted(slices.Values(cost.latencies))
			median, high := times[len(times)/2], times[len(times)*95/100]
			cpuRow = append(cpuRow, fmt.Sprintf("%.2f", cost.cpuSeconds*1000/float64(len(times))))
			latencyRow = append(latencyRow, fmt.Sprintf("%.1f / %.1f", median.Seconds()*1000, high.Seconds()*1000))
		}
		cpu, latency = append(cpu, cpuRow), append(latency, latencyRow)
	}
	printTable(cpu)
	printTable(latency)
}

func printTable(rows [][]string) {
	for _, row := range rows {
		fmt.Println("|", strings.Join(row, " | "), "|")
	}
	fmt.Println()
}

func install(tb testing.TB, cluster *testenv.Cluster) []way {
	exported, err := policies.Export(tb.Context(), rules...)
	testenv.Must(tb, err)
	byHand, err := policies.Decode(bytes.NewReader(handwritten))
	testenv.Must(tb, err)
	idle := &policies.Policy{MutatingAdmissionPolicy: *byHand[0].DeepCopy(), Binding: *byHand[0].Binding.DeepCopy()}
	idle.Name, idle.Binding.Name, idle.Binding.Spec.PolicyName = "idle", "idle", "idle"
	idle.Spec.Mutations[0].JSONPatch.Expression = "true ? [] : [JSONPatch{}]"

	bind := func(policy *policies.Policy) (namespace string) {
		namespace = cluster.Namespace(tb, nil)
		policy.Binding.Spec.MatchResources = &registrationv1beta1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
		}
		testenv.Must(tb, policy.Create(tb.Context(), cluster.Client))
		return namespace
	}
	webhook := way{"Webhook", cluster.Namespace(tb, nil), true}
	ways := []way{
		{"No mutation", cluster.Namespace(tb, nil), false},
		{"A policy that does nothing", bind(idle), false},
		{"Hand-written policy", bind(byHand[0]), true},
		{"Exported policy", bind(exported[0]), true},
		webhook,
	}
	testenv.Must(tb, policies.Await(tb.Context(), cluster.Client))
	cluster.Register(tb, testenv.Serve(tb, rules...).Endpoint, testenv.InNamespace(webhook.namespace), withoutConditions)
	return ways
}

// withoutConditions spares the webhook the CEL that only tests need.
func withoutConditions(webhook *registrationv1.MutatingWebhook) { webhook.MatchConditions = nil }
