//go:build !unit

package owners

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	namespace = "default"
	notCanary = "{matchLabels: {app: web}, matchExpressions: [{key: canary, operator: DoesNotExist}]}"
	template  = "{metadata: {labels: {app: web}}, spec: {restartPolicy: %s, containers: [{name: app, image: app}]}}"
)

// createOwner stores a controller, and returns the reference that its Pods would have.
func createOwner(t *testing.T, cluster *testenv.Cluster, kind, selector string) metav1.OwnerReference {
	t.Helper()
	apiVersion, spec := "apps/v1", "template: "+fmt.Sprintf(template, "Always")
	if kind == "Job" {
		apiVersion, spec = "batch/v1", "manualSelector: true, template: "+fmt.Sprintf(template, "Never")
	}
	object := testenv.Object(t, fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {generateName: web-, namespace: %s}, spec: {selector: %s, %s}}",
		apiVersion, kind, namespace, selector, spec))
	testenv.Must(t, cluster.Client.Create(t.Context(), object))
	return *metav1.NewControllerRef(object, object.GroupVersionKind())
}

// interceptor shows each request to a function, and passes it on unless that fails.
type interceptor struct {
	next   http.RoundTripper
	before func(*http.Request) error
}

func (i interceptor) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := i.before(request); err != nil {
		return nil, err
	}
	return i.next.RoundTrip(request)
}

func newReader(t *testing.T, cluster *testenv.Cluster, before func(*http.Request) error) *Reader {
	t.Helper()
	config := dynamic.ConfigFor(cluster.Config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return interceptor{next, before} })
	client, err := rest.UnversionedRESTClientFor(config)
	testenv.Must(t, err)
	return NewReader(client, logr.Discard())
}

func wantSelector(t *testing.T, reader *Reader, owner metav1.OwnerReference, want string) {
	t.Helper()
	selector, err := reader.Selector(t.Context(), namespace, owner)
	if got := metav1.FormatLabelSelector(selector); err != nil || got != want {
		t.Errorf("%s %s: got %s and the error %v, want %s", owner.Kind, owner.Name, got, err, want)
	}
}

func TestSelector(t *testing.T) {
	const none = "<none>"
	cluster := testenv.StartCluster(t, testenv.Options{})
	pass := func(*http.Request) error { return nil }

	t.Run("of each kind of controller", func(t *testing.T) {
		reader := newReader(t, cluster, pass)
		for _, kind := range []string{"ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Job"} {
			wantSelector(t, reader, createOwner(t, cluster, kind, notCanary), "app=web,!canary")
		}
	})

	t.Run("only if it can refuse a label", func(t *testing.T) {
		reader := newReader(t, cluster, pass)
		for selector, want := range map[string]string{
			"{matchExpressions: [{key: zone, operator: NotIn, values: [eu]}]}": "zone notin (eu)",
			"{matchExpressions: [{key: app, operator: Exists}]}":               none,
			"{matchLabels: {app: web}}":                                        none,
		} {
			wantSelector(t, reader, createOwner(t, cluster, "ReplicaSet", selector), want)
		}
	})

	t.Run("a wrong reference finds nothing, and does not hide the true owner", func(t *testing.T) {
		reader := newReader(t, cluster, pass)
		owner := createOwner(t, cluster, "ReplicaSet", notCanary)
		for _, spoil := range []func(*metav1.OwnerReference){
			func(o *metav1.OwnerReference) { o.UID = "of-an-earlier-one" },
			func(o *metav1.OwnerReference) { o.Name = "deleted" },
			func(o *metav1.OwnerReference) { o.Name = "../replicasets/" + o.Name },
			func(o *metav1.OwnerReference) { o.APIVersion = "example.com/v1" },
		} {
			wrong := owner
			spoil(&wrong)
			wantSelector(t, reader, wrong, none)
		}
		wantSelector(t, reader, owner, "app=web,!canary")
	})

	t.Run("many Pods cost one read", func(t *testing.T) {
		var reads atomic.Int64
		reader := newReader(t, cluster, func(*http.Request) error {
			reads.Add(1)
			return nil
		})
		owner := createOwner(t, cluster, "ReplicaSet", notCanary)
		var pods sync.WaitGroup
		for range 50 {
			pods.Go(func() { wantSelector(t, reader, owner, "app=web,!canary") })
		}
		pods.Wait()
		wantSelector(t, reader, owner, "app=web,!canary")
		if got := reads.Load(); got != 1 {
			t.Errorf("%d reads, want 1", got)
		}
	})

	t.Run("a read that hangs is given up, and is not remembered", func(t *testing.T) {
		var answering atomic.Bool
		reader := newReader(t, cluster, func(request *http.Request) error {
			if !answering.Load() {
				<-request.Context().Done()
			}
			return request.Context().Err()
		})
		owner := createOwner(t, cluster, "ReplicaSet", notCanary)
		if _, err := reader.Selector(t.Context(), namespace, owner); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got the error %v, want that of a deadline", err)
		}
		answering.Store(true)
		wantSelector(t, reader, owner, "app=web,!canary")
	})
}
