// Package soak keeps a server busy while its rules and certificate change. The
// server runs in this process, where the race detector can see it. In full:
//
//	go test ./test/soak -v -timeout 30m -requests 200000
package soak

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"
	admissionv1 "k8s.io/api/admission/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/kubegraft/kubegraft/test/helpers/reply"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var requests = flag.Int64("requests", 2000, "how many reviews to send")

const (
	clients = 8
	stages  = 10
	// heapSlack allows for the metrics of each generation's rules.
	heapSlack = 2 << 20
)

func TestSoak(t *testing.T) {
	s := startServer(t)
	var sent atomic.Int64
	var settled uint64
	for stage := int64(1); stage <= stages; stage++ {
		runStage(t, s, &sent, *requests*stage/stages)
		heap := liveHeap()
		t.Logf("%d requests, %d swaps: %.1f MiB live, %d goroutines",
			sent.Load(), s.served.Load(), float64(heap)/(1<<20), runtime.NumGoroutine())
		if stage == 1 {
			settled = heap
		}
		if heap > settled+heapSlack {
			t.Fatalf("the live heap has grown from %d to %d bytes", settled, heap)
		}
	}
}

// runStage sends reviews until the total is reached, and swaps for as long as
// that takes, but at least once.
func runStage(t *testing.T, s *server, sent *atomic.Int64, total int64) {
	var swapping atomic.Bool
	swapping.Store(true)
	defer swapping.Store(false)
	group, ctx := errgroup.WithContext(t.Context())
	for range clients {
		group.Go(func() error {
			for swapping.Load() {
				if err := s.admit(ctx, sent.Add(1)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	for more := true; more; more = sent.Load() < total && ctx.Err() == nil {
		s.swap(ctx, t)
	}
	swapping.Store(false)
	testenv.Must(t, group.Wait())
}

func liveHeap() uint64 {
	runtime.GC()
	runtime.GC() // A sync.Pool outlives one collection.
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return stats.HeapAlloc
}

// deployment returns the nth object. Neighbours differ, so that one's answer is
// wrong for the next, and a few are large enough to wait for their turn.
func deployment(n int64) *appsv1.Deployment {
	d := &appsv1.Deployment{}
	d.APIVersion, d.Kind, d.Name = "apps/v1", "Deployment", "app-"+strconv.FormatInt(n, 10)
	pod := &d.Spec.Template.Spec
	for i := range 1 + n%3 {
		pod.Containers = append(pod.Containers, corev1.Container{Name: "c" + strconv.FormatInt(i, 10), Image: "web"})
	}
	if n%2 == 0 {
		pod.Containers[0].Env = []corev1.EnvVar{{Name: "OWN", Value: d.Name}}
	}
	switch {
	case n%1000 == 0:
		pod.Containers[0].Args = []string{strings.Repeat("<", 200_000)}
	case n%100 == 0:
		pod.Containers[0].Args = []string{strings.Repeat("<", 20_000)}
	}
	return d
}

// rules is a generation's rule file. The two rules must always be seen together.
const rules = `
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: annotate-%[1]d}
spec:
  match: {kinds: [Deployment]}
  steps:
    - default: {metadata: {annotations: {generation: "%[1]d"}}}
---
apiVersion: kubegraft.io/v1alpha1
kind: Mutation
metadata: {name: env}
spec:
  match: {kinds: [Workloads]}
  steps:
    - target: Containers
      default:
        env:
          - {name: GENERATION, value: "%[1]d"}
          - {name: APP, value: {$cel: object.metadata.name}}
`

// mutate does by hand what a generation's rules do.
func mutate(d *appsv1.Deployment, generation string) {
	metav1.SetMetaDataAnnotation(&d.ObjectMeta, "generation", generation)
	for i := range d.Spec.Template.Spec.Containers {
		container := &d.Spec.Template.Spec.Containers[i]
		container.Env = append(container.Env,
			corev1.EnvVar{Name: "GENERATION", Value: generation}, corev1.EnvVar{Name: "APP", Value: d.Name})
	}
}

// admit sends the nth review and checks the answer.
func (s *server) admit(ctx context.Context, n int64) error {
	want := deployment(n)
	object, err := json.Marshal(want)
	if err != nil {
		return err
	}
	request := &admissionv1.AdmissionRequest{
		UID: types.UID(want.Name), Name: want.Name, Namespace: "shop", Operation: admissionv1.Create,
		Kind: metav1.GroupVersionKind{Group: "apps", Version: "v1", Kind: "Deployment"},
	}
	request.Object.Raw = object

	oldest := s.served.Load()
	text, err := s.post(ctx, request, n%50 == 0)
	if err != nil {
		return err
	}
	got, err := reply.Deployment(request, text)
	if err != nil {
		return fmt.Errorf("%w: %s", err, text)
	}
	generation, err := strconv.ParseInt(got.Annotations["generation"], 10, 64)
	if newest := s.written.Load(); err != nil || generation < oldest || generation > newest {
		return fmt.Errorf("want a generation from %d to %d: %s", oldest, newest, text)
	}
	mutate(want, got.Annotations["generation"])
	got = testenv.WithoutRecords(got)
	if !equality.Semantic.DeepEqual(want, got) {
		return fmt.Errorf("wrong object: %.2000s", cmp.Diff(want, got))
	}
	s.served.CompareAndSwap(generation-1, generation)
	return nil
}

// post returns the reply to a request. Hanging up makes a later one shake hands.
func (s *server) post(ctx context.Context, request *admissionv1.AdmissionRequest, hangUp bool) ([]byte, error) {
	review := admissionv1.AdmissionReview{Request: request}
	review.APIVersion, review.Kind = "admission.k8s.io/v1", "AdmissionReview"
	body, err := json.Marshal(review)
	if err != nil {
		return nil, err
	}
	call, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+s.address+"/mutate?timeout=30s", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	call.Header.Set("Content-Type", "application/json")
	call.Close = hangUp
	response, err := s.client.Do(call)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
