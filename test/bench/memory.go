package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/test/testenv"
)

var memoryColumns = []string{"Load", "Peak resident", "Of which the program's file"}

// strain is a load under which to read a new server's peak memory.
type strain struct {
	title   string
	reviews []review
	clients int
	// length is how long each review is repeated. If zero, a client sends it once.
	length time.Duration
}

func (b *bench) steadyLoad(title string, names ...string) strain {
	load := strain{title: title, clients: b.clients, length: 2 * b.round}
	for _, name := range names {
		load.reviews = append(load.reviews, sample(name))
	}
	return load
}

func (b *bench) memory(ctx context.Context) error {
	escaped := func(megabytes int) []review {
		// The API server writes "<" as six bytes, and an update has two objects.
		value := strings.Repeat("<", megabytes*1_000_000/12)
		return []review{sample("update").with(func(d *appsv1.Deployment) {
			d.Spec.Template.Spec.Containers[0].Args = []string{value}
		})}
	}
	printHeader(memoryColumns...)
	for _, s := range []strain{
		{title: "Idle, after one review"},
		b.steadyLoad("All but `large`, without pause", "small", "typical", "update", "noop"),
		b.steadyLoad("All five, without pause", sampleNames...),
		{title: "One 12 MB update", reviews: escaped(12), clients: 1},
		{title: "16 of them at once", reviews: escaped(12), clients: 16},
		{title: "One 32 MB update", reviews: escaped(32), clients: 1},
		{title: "6 of them at once", reviews: escaped(32), clients: 6},
		{title: "100 creates of 500 kB at once", reviews: []review{objectSize(500).review}, clients: 100},
		{title: "One create of 3 MB, in list items", reviews: []review{objectSize(3000).review}, clients: 1},
		{title: "One create of 12 MB, in list items", reviews: []review{objectSize(12_000).review}, clients: 1},
	} {
		if err := b.printPeak(ctx, s); err != nil {
			return fmt.Errorf("%s: %w", s.title, err)
		}
	}
	return nil
}

func (b *bench) clusterMemory(ctx context.Context) error {
	cluster, err := testenv.NewCluster(ctx, testenv.Options{CRDs: []string{testenv.MutationCRD}})
	if err != nil {
		return err
	}
	defer func() { _ = cluster.Stop() }()
	for i := range 1000 {
		name := "team-" + strconv.Itoa(i)
		if i == 0 {
			name = "shop" // That of the samples.
		}
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{
			Name:        name,
			Labels:      map[string]string{"team": name, "pod-security.kubernetes.io/enforce": "restricted"},
			Annotations: map[string]string{"example.com/owner": name + "@example.com"},
		}}
		if err := cluster.Client.Create(ctx, namespace); err != nil {
			return err
		}
	}
	if err := os.Setenv("KUBECONFIG", cluster.Kubeconfig); err != nil {
		return err
	}
	printHeader(memoryColumns...)
	return b.printPeak(ctx, b.steadyLoad("All five, with `--cluster` and 1,000 namespaces", sampleNames...), "--cluster")
}

func (b *bench) printPeak(ctx context.Context, s strain, flags ...string) error {
	server, err := b.startKubegraft(ctx, sampleRules, flags...)
	if err != nil {
		return err
	}
	defer server.stop()
	for _, review := range s.reviews {
		t := trial{server: server, review: review}
		if err := t.run(ctx, s.clients, s.length); err != nil {
			return err
		}
	}
	status, err := server.proc.NewStatus()
	if err != nil {
		return err
	}
	printRow(s.title, mebibytes(status.VmHWM), mebibytes(status.RssFile))
	return nil
}
