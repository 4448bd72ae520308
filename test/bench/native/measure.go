package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/discovery"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// cost is what some writes took.
type cost struct {
	cpuSeconds float64
	latencies  []time.Duration
}

// turn is long beside the hundredth of a second in which a process's CPU time is counted.
const turn = time.Second

// measure has the ways take turns, so that noise falls on all alike.
func measure(tb testing.TB, cluster *testenv.Cluster, ways []way, containers int, duration time.Duration) []cost {
	costs := make([]cost, len(ways))
	for start := time.Now(); time.Since(start) < duration; {
		for i, w := range ways {
			// Reading the figure takes CPU time too, as much as lies between two readings.
			first, before := cpuSeconds(tb, cluster), cpuSeconds(tb, cluster)
			costs[i].latencies = append(costs[i].latencies, createPods(tb, cluster, w, containers)...)
			costs[i].cpuSeconds += cpuSeconds(tb, cluster) - before - (before - first)
		}
	}
	return costs
}

// createPods makes dry runs for one turn, and checks that the rules ran. Stored Pods
// would fill the API server's cache, and its garbage collector would then slow later turns.
func createPods(tb testing.TB, cluster *testenv.Cluster, w way, containers int) []time.Duration {
	var list []string
	for i := range containers {
		list = append(list, fmt.Sprintf("{name: app-%d, image: app, env: [{name: MODE, value: live}]}", i))
	}
	manifest := testenv.Object(tb, "{apiVersion: v1, kind: Pod, metadata: {generateName: web-}, spec: {containers: ["+strings.Join(list, ", ")+"]}}")
	manifest.SetNamespace(w.namespace)
	if w.mutatesFirst != nil {
		manifest = finalPod(tb, w.mutatesFirst, manifest)
	}

	var latencies []time.Duration
	for start := time.Now(); time.Since(start) < turn; {
		pod, sent := manifest.DeepCopy(), time.Now()
		testenv.Must(tb, cluster.Client.Create(tb.Context(), pod, client.DryRunAll))
		latencies = append(latencies, time.Since(sent))
		if strings.Contains(fmt.Sprint(pod.Object["spec"]), "NO_PROXY") != w.mutates {
			tb.Fatalf("%s: mutated is not %v", w.name, w.mutates)
		}
	}
	return latencies
}

var cpuMetric = regexp.MustCompile(`(?m)^process_cpu_seconds_total (\S+)$`)

// cpuSeconds returns the CPU time that the API server has used so far.
func cpuSeconds(tb testing.TB, cluster *testenv.Cluster) float64 {
	server, err := discovery.NewDiscoveryClientForConfig(cluster.Config)
	testenv.Must(tb, err)
	metrics, err := server.RESTClient().Get().AbsPath("/metrics").DoRaw(tb.Context())
	testenv.Must(tb, err)
	found := cpuMetric.FindSubmatch(metrics)
	if found == nil {
		tb.Fatal("the API server does not report its CPU time")
	}
	seconds, err := strconv.ParseFloat(string(found[1]), 64)
	testenv.Must(tb, err)
	return seconds
}
