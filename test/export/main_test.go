// Package export_test checks on a real API server that an exported policy does what the webhook does.
//
// A write chooses what mutates it by its field manager, so that every test can
// have its rules installed both ways at once, in one cluster.
package export_test

import (
	"context"
	"encoding/json"
	"log"
	"maps"
	"net/http/httptest"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	certutil "k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/helpers/policies"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var (
	cluster *testenv.Cluster
	api     client.Client

	gadgetCRD = testenv.Path("test/export/testdata/gadget.yaml")
)

func TestMain(m *testing.M) {
	flags := maps.Clone(policies.APIServerFlags)
	flags["disable-admission-plugins"] = "" // So that Pods get a token, as they do in a real cluster.
	var err error
	cluster, err = testenv.NewCluster(context.Background(), testenv.Options{
		APIServerFlags: flags,
		CRDs:           []string{testenv.Path("test/export/testdata/crds.yaml"), gadgetCRD},
	})
	if err != nil {
		log.Fatal(err)
	}
	config := rest.CopyConfig(cluster.Config)
	config.WarningHandlerWithContext, config.QPS = rest.NoWarnings{}, -1
	if api, err = client.New(config, client.Options{}); err == nil {
		err = installParamsProbe(context.Background())
	}
	if err == nil {
		m.Run()
	}
	if stopped := cluster.Stop(); err != nil || stopped != nil {
		log.Print(err, stopped)
		os.Exit(1)
	}
}

// newNamespace returns one that Pods can be created in.
func newNamespace(t *testing.T, labels map[string]string) string {
	t.Helper()
	name := cluster.Namespace(t, labels)
	testenv.Must(t, api.Create(t.Context(), &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Name: "default", Namespace: name}}))
	return name
}

const webhookLane = "webhook-"

// engines is a webhook with one lane for each field manager.
type engines struct{ lanes sync.Map }

type lane struct {
	engine  *engine.Engine
	library library
	// Since they were last cleared: why a rule failed, how the library differed, and whether a default stood back.
	failure, difference atomic.Pointer[string]
	defaultStoodBack    atomic.Bool
}

func serveEngines(t *testing.T) *engines {
	t.Helper()
	e := &engines{}
	server := httptest.NewTLSServer(webhook.NewHandler(e, webhook.Options{}))
	t.Cleanup(server.Close)
	authority, err := certutil.EncodeCertificates(server.Certificate())
	testenv.Must(t, err)
	cluster.Register(t, testenv.Endpoint{URL: server.URL, CABundle: authority}, func(w *registrationv1.MutatingWebhook) {
		w.MatchConditions[0].Expression = policies.Manager + `.startsWith("` + webhookLane + `")`
	})
	return e
}

func (e *engines) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	var options metav1.CreateOptions
	if err := json.Unmarshal(request.Options.Raw, &options); err != nil {
		return engine.Result{}, err
	}
	chosen, ok := e.lanes.Load(options.FieldManager)
	if !ok {
		return engine.Result{}, os.ErrNotExist
	}
	l := chosen.(*lane)
	result, err := l.engine.Mutate(ctx, request)
	for _, trace := range result.Trace {
		if trace.Outcome == engine.Failed {
			l.failure.Store(&trace.Reason)
		}
		if trace.StoodBack != nil {
			l.defaultStoodBack.Store(true)
		}
	}
	if l.failure.Load() == nil {
		if err := l.library.compare(ctx, request, result); err != nil {
			l.difference.Store(new(err.Error()))
		}
	}
	return result, err
}

// Metadata reads a namespace from the cluster.
func (*engines) Metadata(ctx context.Context, name string) (*metav1.ObjectMeta, error) {
	namespace := &corev1.Namespace{}
	return &namespace.ObjectMeta, api.Get(ctx, client.ObjectKey{Name: name}, namespace)
}
