// Command native measures what it costs a real API server to create a Pod with no mutation, with
// native policies and with the webhook, and to create the mutated Pod itself. It prints two tables.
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

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var ruleFiles = []string{
	testenv.Path("config/presets/dns-single-request-reopen.yaml"),
	testenv.Path("config/presets/run-as-non-root.yaml"),
	testenv.Path("config/samples/proxy-env/rule.yaml"),
}

//go:embed handwritten.yaml
var handwritten []byte

// way is one way to mutate a Pod. Each has a namespace of its own.
type way struct {
	name, namespace string
	mutates         bool
	// mutatesFirst, if set, is run on the Pod before it is sent.
	mutatesFirst *engine.Engine
}

func main() {
	each := flag.Duration("each", time.Minute, "how long to measure each size of Pod")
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

	cpu := [][]string{{"API server's CPU for a Pod, ms"}, {"---"}}
	latency := [][]string{{"Median / 95th percentile at the client, ms"}, {"---"}}
	for _, w := range ways {
		cpu = append(cpu, []string{w.name})
		latency = append(latency, []string{w.name})
	}
	for _, containers := range []int{2, 10, 50} {
		measure(tb, cluster, ways, containers, each/10) // To warm up.
		heading := fmt.Sprint(containers, " containers")
		cpuColumn, latencyColumn := []string{heading, "---:"}, []string{heading, "---:"}
		for _, cost := range measure(tb, cluster, ways, containers, each) {
			times := slices.Sorted(slices.Values(cost.latencies))
			median, high := times[len(times)/2], times[len(times)*95/100]
			cpuColumn = append(cpuColumn, fmt.Sprintf("%.2f", cost.cpuSeconds*1000/float64(len(times))))
			latencyColumn = append(latencyColumn, fmt.Sprintf("%.1f / %.1f", median.Seconds()*1000, high.Seconds()*1000))
		}
		addColumn(cpu, cpuColumn)
		addColumn(latency, latencyColumn)
	}
	printTable(cpu)
	printTable(latency)
}

func addColumn(rows [][]string, cells []string) {
	for i, cell := range cells {
		rows[i] = append(rows[i], cell)
	}
}

func printTable(rows [][]string) {
	for _, row := range rows {
		fmt.Println("|", strings.Join(row, " | "), "|")
	}
	fmt.Println()
}

func install(tb testing.TB, cluster *testenv.Cluster) []way {
	var rules []string
	for _, file := range ruleFiles {
		rules = append(rules, "--rules", file)
	}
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
	register := func(endpoint testenv.Endpoint) (namespace string) {
		namespace = cluster.Namespace(tb, nil)
		cluster.Register(tb, endpoint, testenv.InNamespace(namespace), withoutConditions)
		return namespace
	}
	precise := preciseEngine(tb)
	ways := []way{
		{name: "No mutation", namespace: cluster.Namespace(tb, nil)},
		{name: "The final Pod, sent as it is", namespace: cluster.Namespace(tb, nil), mutates: true, mutatesFirst: precise},
		{name: "Webhook", namespace: register(testenv.Serve(tb, rules...).Endpoint), mutates: true},
		{name: "Webhook, with no whole lists", namespace: register(serveInProcess(tb, precise)), mutates: true},
		{name: "A policy that does nothing", namespace: bind(idle)},
		{name: "Hand-written policy", namespace: bind(byHand[0]), mutates: true},
		{name: "Exported policy", namespace: bind(exported[0]), mutates: true},
	}
	testenv.Must(tb, policies.Await(tb.Context(), cluster.Client))
	return ways
}

// withoutConditions spares the webhook the CEL that only tests need.
func withoutConditions(webhook *registrationv1.MutatingWebhook) { webhook.MatchConditions = nil }
