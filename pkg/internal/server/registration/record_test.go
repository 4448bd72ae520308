//go:build !unit

package registration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// The webhook in this test is down, and its failurePolicy is Fail. So a write that is
// sent fails with one message, and a write on which a condition fails with another.
func TestTheAPIServerSendsJustTheObjectsWithARecord(t *testing.T) {
	cluster := testenv.StartCluster(t, testenv.Options{})
	testenv.Must(t, cluster.Client.Create(t.Context(), testenv.Object(t, `
{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: services.example.com},
spec: {group: example.com, scope: Namespaced, names: {kind: Service, plural: services}, versions: [{name: v1, served: true, storage: true,
schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}]}}`)))
	objectWith := func(name string, value any, path ...fieldpath.Segment) *unstructured.Unstructured {
		keys, value := outsideLists(path, value)
		object := testenv.Object(t, "{apiVersion: example.com/v1, kind: Service, metadata: {namespace: default, name: "+name+"}}")
		testenv.Must(t, unstructured.SetNestedField(object.Object, value, keys...))
		return object
	}
	dryCreate := func(object *unstructured.Unstructured) error {
		return cluster.Client.Create(t.Context(), object.DeepCopy(), client.DryRunAll)
	}
	isSent := func(err error) bool { return err != nil && strings.Contains(err.Error(), "failed calling webhook") }

	retained := parseRetained("services.example.com spec.pod\nservices.example.com spec[\"odd.key\"].in\n" +
		"services.example.com spec.groups[*].template\nservices.example.com spec.jobs[*].spec.pods[*]\nservices.example.com spec.grid[*][*].pod")
	var annotationPaths []fieldpath.Path
	var recorded []*unstructured.Unstructured
	for i, path := range recordPaths(retained) {
		annotations := path.Join(fieldpath.Of("metadata", "annotations")...)
		annotationPaths = append(annotationPaths, annotations)
		recorded = append(recorded, objectWith(fmt.Sprint("recorded-", i), map[string]any{v1alpha1.EditsAnnotation: "{}"}, annotations...))
	}
	plain := objectWith("plain", "a", fieldpath.Of("spec")...)
	for _, object := range append(recorded, plain) {
		testenv.Eventually(t, func() error { return cluster.Client.Create(t.Context(), object.DeepCopy()) })
	}

	// The rules match another kind of the same name, and creates that have a label.
	set := matching(t, "kinds: [Service]", "kinds: [example.com/Service], operations: [CREATE], objectSelector: {matchLabels: {a: b}}")
	rules := webhookRules(retained, resources{})
	rules[0].Operations = []registrationv1.OperationType{registrationv1.OperationAll}
	testenv.Must(t, cluster.Client.Create(t.Context(), &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "down"},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name:                    "mutate.kubegraft.io",
			ClientConfig:            registrationv1.WebhookClientConfig{URL: new("https://" + testenv.FreeAddress(t))},
			AdmissionReviewVersions: []string{"v1"},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			FailurePolicy:           new(registrationv1.Fail),
			Rules:                   rules,
			MatchConditions:         conditions(set, retained, true),
		}},
	}))
	labelled := objectWith("plain", "b", fieldpath.Of("metadata", "labels", "a")...)
	testenv.Eventually(t, func() error {
		if err := dryCreate(labelled); !isSent(err) {
			return fmt.Errorf("a create that a rule matches is not sent: %w", err)
		}
		return nil
	})
	replace := func(name string, object *unstructured.Unstructured) error {
		stored := plain.DeepCopy()
		testenv.Must(t, cluster.Client.Get(t.Context(), client.ObjectKey{Namespace: "default", Name: name}, stored))
		object = object.DeepCopy()
		object.SetName(name)
		object.SetResourceVersion(stored.GetResourceVersion())
		return cluster.Client.Update(t.Context(), object, client.DryRunAll)
	}

	t.Run("a record in object or in oldObject", func(t *testing.T) {
		for _, object := range recorded {
			for write, err := range map[string]error{
				"a create":               dryCreate(object),
				"an update that adds it": replace("plain", object),
				"an update without it":   replace(object.GetName(), plain),
			} {
				if !isSent(err) {
					t.Errorf("%s is not sent: %v\n%v", write, err, object)
				}
			}
		}
	})

	t.Run("no record", func(t *testing.T) {
		testenv.Must(t, replace("plain", labelled))
		testenv.Must(t, cluster.Client.Delete(t.Context(), plain, client.DryRunAll))
	})

	t.Run("a list that would cost too much to search", func(t *testing.T) {
		groups := func(count int) *unstructured.Unstructured {
			group := map[string]any{"template": map[string]any{"metadata": map[string]any{"annotations": map[string]any{}}}}
			return objectWith("long", slices.Repeat([]any{group}, count), fieldpath.Of("spec", "groups")...)
		}
		testenv.Must(t, dryCreate(groups(500)))
		if err := dryCreate(groups(20_000)); !isSent(err) {
			t.Errorf("it is not sent: %v", err)
		}
	})

	t.Run("any value on the way to where a record would be", func(t *testing.T) {
		values := []any{nil, "text", int64(1), 1.5, true, []any{}, []any{v1alpha1.EditsAnnotation}, map[string]any{}, map[string]any{"a": nil}}
		// The first path is of the object's own metadata, whose types the API server enforces.
		for _, path := range annotationPaths[1:] {
			for i := range path {
				for _, value := range values {
					object := objectWith("odd", value, path[:i+1]...)
					if err := dryCreate(object); err != nil {
						t.Errorf("%v: %v", object, err)
					}
				}
			}
		}
	})
}

// outsideLists returns the keys of a path up to its first list, and what must be there
// for the path to lead to a value. In each list, that is in the last of several items.
func outsideLists(path fieldpath.Path, value any) ([]string, any) {
	for ; path.HasItems(); path = path[:len(path)-1] {
		if last := path[len(path)-1]; last.Items() {
			value = []any{"other", map[string]any{}, []any{}, value}
		} else {
			value = map[string]any{last.Key: value}
		}
	}
	return path.MapKeys(), value
}
