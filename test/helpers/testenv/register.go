//go:build !unit

package testenv

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Endpoint is where a webhook answers, and the CA that proves it.
type Endpoint struct {
	URL      string
	CABundle []byte
}

// Register sends every create and update to a webhook, with failurePolicy Fail,
// until the test ends or unregister is called. Both return only once the API
// server has taken the change in. Edits may narrow the registration, or name the
// webhook, since the API server calls webhooks in the order of their names.
func (c *Cluster) Register(tb testing.TB, to Endpoint, edits ...func(*registrationv1.MutatingWebhook)) (unregister func()) {
	tb.Helper()
	name := rand.String(8) + ".test.kubegraft.io"
	webhook := newWebhook(name, to)
	for _, edit := range edits {
		edit(&webhook)
	}
	// A configuration takes effect as a whole. This second webhook can never be
	// reached, so a write that it selects fails exactly while the first is active.
	probe := newWebhook("probe."+name, Endpoint{URL: to.URL + "/absent", CABundle: to.CABundle})
	probe.ObjectSelector = &metav1.LabelSelector{MatchLabels: map[string]string{"probe": name}}
	writeProbe := func() error {
		object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "probe", Labels: probe.ObjectSelector.MatchLabels}}
		return c.Client.Create(context.Background(), object, client.DryRunAll)
	}

	configuration := &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: webhook.Name},
		Webhooks:   []registrationv1.MutatingWebhook{probe, webhook},
	}
	Must(tb, c.Client.Create(tb.Context(), configuration))
	unregister = sync.OnceFunc(func() {
		Must(tb, c.Client.Delete(context.Background(), configuration))
		Eventually(tb, writeProbe)
	})
	tb.Cleanup(unregister)
	Eventually(tb, func() error {
		switch err := writeProbe(); {
		case err == nil:
			return errors.New("the webhook is not called")
		case !strings.Contains(err.Error(), "failed calling webhook"):
			return fmt.Errorf("probe: %w", err)
		default:
			return nil
		}
	})
	return unregister
}

// InNamespace is an edit for Register that leaves other namespaces alone, so
// that tests can share a cluster. Cluster-scoped objects are still sent.
func InNamespace(name string) func(*registrationv1.MutatingWebhook) {
	return func(webhook *registrationv1.MutatingWebhook) {
		webhook.NamespaceSelector = &metav1.LabelSelector{MatchLabels: map[string]string{corev1.LabelMetadataName: name}}
	}
}

func newWebhook(name string, to Endpoint) registrationv1.MutatingWebhook {
	all := []string{"*"}
	return registrationv1.MutatingWebhook{
		Name:         name,
		ClientConfig: registrationv1.WebhookClientConfig{URL: &to.URL, CABundle: to.CABundle},
		Rules: []registrationv1.RuleWithOperations{{
			Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
			Rule:       registrationv1.Rule{APIGroups: all, APIVersions: all, Resources: all},
		}},
		MatchConditions: []registrationv1.MatchCondition{{
			Name:       "not-the-api-servers-own-writes",
			Expression: `request.userInfo.username != "system:apiserver"`,
		}},
		FailurePolicy:           new(registrationv1.Fail),
		ReinvocationPolicy:      new(registrationv1.IfNeededReinvocationPolicy),
		SideEffects:             new(registrationv1.SideEffectClassNone),
		TimeoutSeconds:          new(int32(30)),
		AdmissionReviewVersions: []string{"v1"},
	}
}
