// Package baseline is the webhook that a team would write by hand to do what
// testdata/rules.yaml does: a controller-runtime defaulter of a typed Deployment.
package baseline

import (
	"context"
	"net/http"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"
)

// NewHandler returns the webhook.
func NewHandler() http.Handler {
	return admission.WithDefaulter(scheme.Scheme, defaulter{})
}

type defaulter struct{}

func (defaulter) Default(_ context.Context, deployment *appsv1.Deployment) error {
	Edit(deployment)
	return nil
}

// Edit makes the webhook's changes.
func Edit(deployment *appsv1.Deployment) {
	const option = "single-request-reopen"
	pod := &deployment.Spec.Template.Spec
	if pod.DNSConfig == nil {
		pod.DNSConfig = &corev1.PodDNSConfig{}
	}
	if !slices.ContainsFunc(pod.DNSConfig.Options, func(o corev1.PodDNSConfigOption) bool { return o.Name == option }) {
		pod.DNSConfig.Options = append(pod.DNSConfig.Options, corev1.PodDNSConfigOption{Name: option})
	}
	if pod.SecurityContext == nil {
		pod.SecurityContext = &corev1.PodSecurityContext{}
	}
	pod.SecurityContext.RunAsNonRoot = new(true)
	for i := range pod.Containers {
		container := &pod.Containers[i]
		if container.Lifecycle == nil {
			container.Lifecycle = &corev1.Lifecycle{}
		}
		container.Lifecycle.PostStart = &corev1.LifecycleHandler{
			Exec: &corev1.ExecAction{Command: []string{"/bin/sh", "-c", "echo started"}},
		}
	}
}
