//go:build !unit

package main

import (
	"context"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

const (
	// probeName names the objects that are sent, and the label that selects them.
	probeName = "probe"
	// echoPrefix comes before the object in the webhook's denial.
	echoPrefix = "echo: "
)

// echoServer is a real API server with a mutating webhook that denies each
// probe, and quotes the object as it got it. A mutating webhook is called after
// defaulting and before validation, so a probe need not be a valid object.
type echoServer struct {
	cluster *testenv.Cluster
	webhook *httptest.Server
	client  dynamic.Interface
}

func startEchoServer(ctx context.Context) (*echoServer, error) {
	cluster, err := testenv.NewCluster(ctx, testenv.Options{
		Kubernetes: testenv.NewestKubernetes,
		APIServerFlags: map[string]string{
			// A default behind a gate is for a field behind that gate, so it does
			// no harm to know it in a cluster where the gate is off.
			"feature-gates":  "AllAlpha=true,AllBeta=true",
			"runtime-config": "api/all=true",
			// Test clusters switch the ServiceAccount plugin off, and real ones do not.
			"disable-admission-plugins": "",
		},
	})
	if err != nil {
		return nil, err
	}
	server := &echoServer{cluster: cluster, webhook: httptest.NewTLSServer(http.HandlerFunc(denyWithObject))}
	if err := server.prepare(ctx); err != nil {
		return nil, errors.Join(err, server.stop())
	}
	return server, nil
}

func (s *echoServer) stop() error {
	defer s.webhook.Close()
	return s.cluster.Stop()
}

// prepare registers the webhook, and creates what the admission plugins look up for a Pod.
func (s *echoServer) prepare(ctx context.Context) error {
	config := rest.CopyConfig(s.cluster.Config)
	config.QPS, config.WarningHandler = -1, rest.NoWarnings{}
	var err error
	if s.client, err = dynamic.NewForConfig(config); err != nil {
		return err
	}
	for _, needed := range []client.Object{
		&corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: probeName}},
		// The token's volume has a random name, which would differ from run to run.
		&corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: probeName, Name: "default"}, AutomountServiceAccountToken: new(false)},
		&schedulingv1.PriorityClass{ObjectMeta: metav1.ObjectMeta{Name: sampleText}, Value: 1, PreemptionPolicy: new(corev1.PreemptNever)},
		s.registration(),
	} {
		if err := s.cluster.Client.Create(ctx, needed); err != nil {
			return err
		}
	}

	// The API server reads all of those from caches, and this Pod needs each of them.
	pods := resource{kind: corev1.SchemeGroupVersion.WithKind("Pod"), plural: "pods", namespaced: true}
	return wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		admitted, err := s.echo(ctx, pods, object{"spec": object{"priorityClassName": sampleText}})
		return admitted != nil, err
	})
}

func (s *echoServer) registration() *registrationv1.MutatingWebhookConfiguration {
	all := []string{"*"}
	return &registrationv1.MutatingWebhookConfiguration{
		ObjectMeta: metav1.ObjectMeta{Name: "echo"},
		Webhooks: []registrationv1.MutatingWebhook{{
			Name: "echo.kubegraft.io",
			ClientConfig: registrationv1.WebhookClientConfig{
				URL:      &s.webhook.URL,
				CABundle: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.webhook.Certificate().Raw}),
			},
			Rules: []registrationv1.RuleWithOperations{{
				Operations: []registrationv1.OperationType{registrationv1.Create},
				Rule:       registrationv1.Rule{APIGroups: all, APIVersions: all, Resources: all},
			}},
			ObjectSelector:          &metav1.LabelSelector{MatchLabels: map[string]string{probeName: ""}},
			SideEffects:             new(registrationv1.SideEffectClassNone),
			TimeoutSeconds:          new(int32(30)),
			AdmissionReviewVersions: []string{"v1"},
		}},
	}
}

func denyWithObject(w http.ResponseWriter, r *http.Request) {
	var review admissionv1.AdmissionReview
	if err := json.NewDecoder(r.Body).Decode(&review); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	review.Response = &admissionv1.AdmissionResponse{
		UID:    review.Request.UID,
		Result: &metav1.Status{Message: echoPrefix + string(review.Request.Object.Raw)},
	}
	review.Request = nil
	_ = json.NewEncoder(w).Encode(review) // If this fails, so does the probe.
}

// echo returns an object as a webhook gets it, or nil if it never gets that far:
// the kind is newer than the server or exempt from webhooks, or a plugin refuses it.
func (s *echoServer) echo(ctx context.Context, r resource, fields object) (object, error) {
	probe := &unstructured.Unstructured{Object: maps.Clone(fields)}
	probe.SetGroupVersionKind(r.kind)
	probe.SetName(probeName)
	probe.SetLabels(map[string]string{probeName: ""})
	namespace := ""
	if r.namespaced {
		namespace = probeName
	}
	objects := s.client.Resource(r.kind.GroupVersion().WithResource(r.plural)).Namespace(namespace)
	_, err := objects.Create(ctx, probe, metav1.CreateOptions{DryRun: []string{metav1.DryRunAll}})
	if err == nil {
		return nil, nil
	}
	if _, quoted, echoed := strings.Cut(err.Error(), echoPrefix); echoed {
		var admitted object
		err := json.Unmarshal([]byte(quoted), &admitted)
		return admitted, err
	}
	if apierrors.IsNotFound(err) || apierrors.IsMethodNotSupported(err) || apierrors.IsForbidden(err) || apierrors.IsInvalid(err) {
		return nil, nil
	}
	return nil, fmt.Errorf("probe %s with %v: %w", r.kind, fields, err)
}
