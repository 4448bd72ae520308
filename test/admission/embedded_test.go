package admission_test

import (
	"context"
	"os"
	"testing"

	admissionv1 "k8s.io/api/admission/v1"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/webhook"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// username is the one that kubegraft test gives to the samples.
const username = "kubegraft"

// embedded is kubegraft in the test's own process, where its results can be
// seen. A warning fails the test, since it tells of a rule that was dropped.
type embedded struct {
	t      *testing.T
	engine *engine.Engine
}

func load(t *testing.T, file string, options engine.Options) embedded {
	t.Helper()
	text, err := os.ReadFile(file)
	testenv.Must(t, err)
	rules, err := engine.Parse(file, text)
	testenv.Must(t, err)
	return embedded{t, engine.New(rules, options)}
}

// embed has the API server call the rules in a file until the test ends.
func embed(t *testing.T, file string) embedded {
	t.Helper()
	e := load(t, file, engine.Options{Namespaces: liveNamespaces{}})
	cluster.Register(t, listen(t, webhook.NewHandler(e, webhook.Options{})))
	return e
}

func (e embedded) Mutate(ctx context.Context, request *admissionv1.AdmissionRequest) (engine.Result, error) {
	result, err := e.engine.Mutate(ctx, request)
	for _, warning := range result.Warnings {
		e.t.Errorf("%s of a %s: %s", request.Operation, request.Kind.Kind, warning)
	}
	return result, err
}

// offer sends an object as a new one, so that no guard can hide what a rule does to it.
func (e embedded) offer(object *unstructured.Unstructured) engine.Result {
	e.t.Helper()
	raw, err := object.MarshalJSON()
	testenv.Must(e.t, err)
	result, err := e.Mutate(e.t.Context(), &admissionv1.AdmissionRequest{
		Operation: admissionv1.Create,
		Kind:      metav1.GroupVersionKind(object.GroupVersionKind()),
		Namespace: object.GetNamespace(),
		Name:      object.GetName(),
		UserInfo:  authenticationv1.UserInfo{Username: username},
		Object:    runtime.RawExtension{Raw: raw},
	})
	testenv.Must(e.t, err)
	return result
}

func (e embedded) wantNoSecondPatch(mutated *unstructured.Unstructured) {
	e.t.Helper()
	if patch := e.offer(mutated).Patch; patch != nil {
		e.t.Errorf("a second call patches the %s again: %s", mutated.GetKind(), patch)
	}
}

// everyNamespace gives each namespace the same labels.
type everyNamespace map[string]string

func (labels everyNamespace) Metadata(_ context.Context, name string) (*metav1.ObjectMeta, error) {
	return &metav1.ObjectMeta{Name: name, Labels: labels}, nil
}

type liveNamespaces struct{}

func (liveNamespaces) Metadata(ctx context.Context, name string) (*metav1.ObjectMeta, error) {
	var namespace corev1.Namespace
	err := cluster.Client.Get(ctx, client.ObjectKey{Name: name}, &namespace)
	return &namespace.ObjectMeta, err
}
