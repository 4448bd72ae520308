package history_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// A namespace is one test's part of the cluster. It includes the cluster-scoped
// objects whose names end in its own.
type namespace struct {
	t    *testing.T
	name string
	// webhooks counts those that have been registered for the namespace.
	webhooks int
	// kubegraft answers the namespace's first webhook, if newNamespace made it.
	kubegraft atomic.Pointer[mutatorFunc]
	// lastResult is its latest answer.
	lastResult atomic.Pointer[engine.Result]
}

type mutatorFunc func(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error)

func (f mutatorFunc) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	return f(ctx, request)
}

// newBareNamespace returns a namespace that has no webhook.
func newBareNamespace(t *testing.T) *namespace {
	t.Helper()
	return &namespace{t: t, name: cluster.Namespace(t, nil)}
}

// newNamespace returns a namespace whose webhook runs in the test's own process, so
// that a change of rules takes effect at once.
func newNamespace(t *testing.T, rules ...string) *namespace {
	t.Helper()
	n := newBareNamespace(t)
	n.setRules(rules...)
	n.serve(func(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
		result, err := n.kubegraft.Load().Mutate(ctx, request)
		if result.Fault != nil {
			t.Errorf("kubegraft itself went wrong on %s %s: %+v", request.Kind.Kind, request.Name, *result.Fault)
		}
		n.lastResult.Store(&result)
		return result, err
	})
	return n
}

// setRules replaces all the rules.
func (n *namespace) setRules(rules ...string) {
	n.t.Helper()
	testenv.Must(n.t, n.trySetRules(rules...))
}

func (n *namespace) trySetRules(rules ...string) error {
	compiled, err := engine.Compile(nil)
	if len(rules) > 0 {
		compiled, err = engine.Parse("rules.yaml", []byte(strings.Join(rules, "\n---\n")))
	}
	if err != nil {
		return err
	}
	n.kubegraft.Store(new(mutatorFunc(engine.New(compiled, engine.Options{OptOutLabel: v1alpha1.DefaultOptOutLabel}).Mutate)))
	return nil
}

// serve adds a webhook that runs in the test's own process.
func (n *namespace) serve(mutator mutatorFunc) {
	n.t.Helper()
	mux := http.NewServeMux()
	mux.Handle("/mutate", webhook.NewHandler(mutator, webhook.Options{}))
	server := httptest.NewTLSServer(mux)
	n.t.Cleanup(server.Close)
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	n.register(testenv.Endpoint{URL: server.URL + "/mutate", CABundle: certificate})
}

// register adds a webhook, which the API server calls after those that the namespace has.
func (n *namespace) register(endpoint testenv.Endpoint) {
	n.t.Helper()
	n.webhooks++
	cluster.Register(n.t, endpoint, testenv.InNamespace(n.name), func(webhook *registrationv1.MutatingWebhook) {
		webhook.Name = fmt.Sprintf("%d.%s.kubegraft.io", n.webhooks, n.name)
		webhook.MatchConditions = []registrationv1.MatchCondition{{
			Name:       "namespaced-or-named-after-the-namespace",
			Expression: fmt.Sprintf("has(request.namespace) || request.name.endsWith(%q)", n.name),
		}}
	})
}

// manifest parses an object, and places it in the namespace.
func (n *namespace) manifest(text string) *unstructured.Unstructured {
	n.t.Helper()
	object := testenv.Object(n.t, text)
	namespaced, err := cluster.Client.IsObjectNamespaced(object)
	testenv.Must(n.t, err)
	if namespaced {
		object.SetNamespace(n.name)
	} else {
		object.SetName(object.GetName() + "-" + n.name)
	}
	return object
}

// get returns the stored object that has the kind and the name of another.
func (n *namespace) get(object *unstructured.Unstructured) *unstructured.Unstructured {
	n.t.Helper()
	stored := &unstructured.Unstructured{}
	stored.SetGroupVersionKind(object.GroupVersionKind())
	testenv.Must(n.t, cluster.Client.Get(n.t.Context(), client.ObjectKeyFromObject(object), stored))
	return stored
}

// create returns what the API server makes of an object.
func (n *namespace) create(object *unstructured.Unstructured, options ...client.CreateOption) *unstructured.Unstructured {
	n.t.Helper()
	created := object.DeepCopy()
	testenv.Must(n.t, cluster.Client.Create(n.t.Context(), created, options...))
	return created
}

// update replaces the stored object with a changed copy of it, as a controller does.
func (n *namespace) update(object *unstructured.Unstructured, change func(*unstructured.Unstructured)) *unstructured.Unstructured {
	n.t.Helper()
	stored := n.get(object)
	change(stored)
	testenv.Must(n.t, cluster.Client.Update(n.t.Context(), stored))
	return stored
}

// noAnswer leaves every object as it is sent, as a webhook that is down does under failurePolicy Ignore.
func noAnswer(context.Context, *admissionv1.AdmissionRequest) (engine.Result, error) {
	return engine.Result{}, nil
}
