// Package knative tests the preset knative-autoscaling and kubegraft patch on a real API
// server, with Knative's own CRDs, defaulting and validation. No controller runs, so a
// test knows that Knative would make a new revision when the stored template changes.
package knative

import (
	"context"
	"errors"
	"log"
	"os"
	"testing"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

var cluster *testenv.Cluster

func TestMain(m *testing.M) {
	if err := runWithKnative(context.Background(), m); err != nil {
		log.Fatal(err)
	}
}

func runWithKnative(ctx context.Context, m *testing.M) (err error) {
	cache, err := os.MkdirTemp("", "kubegraft-knative")
	if err != nil {
		return err
	}
	defer os.RemoveAll(cache)
	if err := os.Setenv("KUBECACHEDIR", cache); err != nil {
		return err
	}

	webhook, err := testenv.StartKnative(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, webhook.Stop()) }()
	crds, err := testenv.KnativeOwnCRDs(ctx)
	if err != nil {
		return err
	}
	cluster, err = testenv.NewCluster(ctx, testenv.Options{CRDs: crds})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, cluster.Stop()) }()
	if err := register(ctx, webhook.Endpoint); err != nil {
		return err
	}
	m.Run()
	return nil
}

// register uses Knative's own names, which sort after kubegraft's, and its own reinvocation policy.
func register(ctx context.Context, to testenv.Endpoint) error {
	rules := []registrationv1.RuleWithOperations{{
		Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
		Rule: registrationv1.Rule{
			APIGroups:   []string{"serving.knative.dev"},
			APIVersions: []string{"v1"},
			Resources:   []string{"services", "services/status", "configurations", "configurations/status"},
		},
	}}
	const name = "webhook.serving.knative.dev"
	defaulting := &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name:                    name,
			ClientConfig:            registrationv1.WebhookClientConfig{URL: new(to.URL + "/defaulting"), CABundle: to.CABundle},
			Rules:                   rules,
			ReinvocationPolicy:      new(registrationv1.IfNeededReinvocationPolicy),
			SideEffects:             new(registrationv1.SideEffectClassNone),
			TimeoutSeconds:          new(int32(30)),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	validation := &registrationv1.ValidatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "validation." + name},
		Webhooks: []registrationv1.ValidatingWebhook{{
			Name:                    "validation." + name,
			ClientConfig:            registrationv1.WebhookClientConfig{URL: new(to.URL + "/resource-validation"), CABundle: to.CABundle},
			Rules:                   rules,
			SideEffects:             new(registrationv1.SideEffectClassNone),
			TimeoutSeconds:          new(int32(30)),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
	if err := errors.Join(cluster.Client.Create(ctx, defaulting), cluster.Client.Create(ctx, validation)); err != nil {
		return err
	}
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, bothWebhooksRun)
}

func bothWebhooksRun(ctx context.Context) (bool, error) {
	valid, invalid := &unstructured.Unstructured{}, &unstructured.Unstructured{}
	err := errors.Join(
		yaml.Unmarshal([]byte(service{}.manifest()), valid),
		yaml.Unmarshal([]byte(service{annotations: minScale + ": many"}.manifest()), invalid),
	)
	if err != nil {
		return false, err
	}
	dryRun := client.NewDryRunClient(client.NewNamespacedClient(cluster.Client, metav1.NamespaceDefault))
	defaults := dryRun.Create(ctx, valid) == nil && valid.GetAnnotations()[creator] != ""
	validates := dryRun.Create(ctx, invalid) != nil
	return defaults && validates, nil
}
