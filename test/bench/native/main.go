// Command native compares the latency of writes to a real API server with no
// mutation, with an exported policy and with the webhook, and prints a table.
//
//	go run ./test/bench/native [-each DURATION]
package main

import (
	"context"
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
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var rules = []string{"--preset", "dns-single-request-reopen,run-as-non-root", "--rules", testenv.Path("config/samples/proxy-env/rule.yaml")}

const (
	podText        = "{apiVersion: v1, kind: Pod, metadata: {generateName: web-}, spec: {containers: [%s]}}"
	deploymentText = `{apiVersion: apps/v1, kind: Deployment, metadata: {generateName: web-},
  spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, spec: {containers: [%s]}}}}`
)

var writes = []struct {
	name, text string
	containers int
	update     bool
}{
	{"Create a Pod, 2 containers", podText, 2, false},
	{"Create a Deployment, 2 containers", deploymentText, 2, false},
	{"Relabel a Deployment, nothing to change", deploymentText, 2, true},
	{"Create a Pod, 50 containers", podText, 50, false},
}

func main() {
	each := flag.Duration("each", 12*time.Second, "how long to measure each row")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	failed := outsideTest(ctx, func(tb testing.TB) { measure(tb, *each) })
	stop()
	if failed {
		os.Exit(1)
	}
}

func measure(tb testing.TB, each time.Duration) {
	cluster := testenv.StartCluster(tb, testenv.Options{APIServerFlags: policies.APIServerFlags})
	// Each way to mutate has a namespace, and the first has none.
	namespaces := []string{cluster.Namespace(tb, nil), cluster.Namespace(tb, nil), cluster.Namespace(tb, nil)}
	installPolicies(tb, cluster, namespaces[1])
	cluster.Register(tb, testenv.Serve(tb, rules...).Endpoint, testenv.InNamespace(namespaces[2]), withoutConditions)

	fmt.Println("| Median / 95th percentile, ms | No mutation | Exported policy | Webhook | Writes each |\n| --- | ---: | ---: | ---: | ---: |")
	for _, w := range writes {
		var containers []string
		for i := range w.containers {
			containers = append(containers, fmt.Sprintf("{name: app-%d, image: app, env: [{name: MODE, value: live}]}", i))
		}
		manifest := testenv.Object(tb, fmt.Sprintf(w.text, strings.Join(containers, ", ")))
		var writers []func() time.Duration
		for i, namespace := range namespaces {
			manifest.SetNamespace(namespace)
			writers = append(writers, newWriter(tb, cluster, manifest.DeepCopy(), w.update, i > 0))
		}
		alternate(writers, each/10) // To warm up.
		times := alternate(writers, each)
		fmt.Printf("| %s | %s | %s | %s | %d |\n", w.name, summary(times[0]), summary(times[1]), summary(times[2]), len(times[0]))
	}
}

func installPolicies(tb testing.TB, cluster *testenv.Cluster, namespace string) {
	exported, err := policies.Export(tb.Context(), rules...)
	testenv.Must(tb, err)
	for _, policy := range exported {
		policy.Binding.Spec.MatchResources = &registrationv1beta1.MatchResources{
			NamespaceSelector: &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: namespace}},
		}
		testenv.Must(tb, policy.Create(tb.Context(), cluster.Client))
	}
	testenv.Must(tb, policies.Await(tb.Context(), cluster.Client))
}

// withoutConditions spares the webhook the CEL that only tests need.
func withoutConditions(webhook *registrationv1.MutatingWebhook) { webhook.MatchConditions = nil }

// newWriter returns a function that makes one write, checks that the rules ran, and gives its time.
func newWriter(tb testing.TB, cluster *testenv.Cluster, manifest *unstructured.Unstructured, update, mutated bool) func() time.Duration {
	if update {
		testenv.Must(tb, cluster.Client.Create(tb.Context(), manifest))
	}
	return func() time.Duration {
		object, start := manifest, time.Now()
		if update {
			object.SetLabels(map[string]string{"after": object.GetResourceVersion()})
			testenv.Must(tb, cluster.Client.Update(tb.Context(), object))
		} else {
			object = manifest.DeepCopy()
			testenv.Must(tb, cluster.Client.Create(tb.Context(), object))
		}
		elapsed := time.Since(start)
		if strings.Contains(fmt.Sprint(object.Object["spec"]), "HTTP_PROXY") != mutated {
			tb.Fatalf("in namespace %s, mutated is not %v", object.GetNamespace(), mutated)
		}
		return elapsed
	}
}

// alternate has the writers take turns, so that noise falls on all alike.
func alternate(writers []func() time.Duration, duration time.Duration) [][]time.Duration {
	times := make([][]time.Duration, len(writers))
	for round, start := 0, time.Now(); time.Since(start) < duration; round++ {
		for turn := range writers {
			i := (round + turn) % len(writers)
			times[i] = append(times[i], writers[i]())
		}
	}
	return times
}

func summary(times []time.Duration) string {
	slices.Sort(times)
	return fmt.Sprintf("%.1f / %.1f", times[len(times)/2].Seconds()*1000, times[len(times)*95/100].Seconds()*1000)
}
