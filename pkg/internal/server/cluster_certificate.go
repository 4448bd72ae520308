package server

import (
	"context"
	"time"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/server/certs"
)

// followCertificates keeps a serving certificate: the one in --cert-dir, or else
// one issued by the CA that the replicas share in a Secret.
func (r *replica) followCertificates() error {
	r.awaitingTrust.Store(true)
	changed := func() {
		r.trustLoop.wake()
		r.publishLoop.wake()
	}
	if r.CertDir != "" {
		return r.useCertDir(changed)
	}
	shared := certs.NewShared(certs.SharedOptions{
		Hosts:        append(r.https.hosts(), r.Cluster.Name+"."+r.Cluster.Namespace+".svc"),
		Client:       r.client,
		Secret:       r.objectKey(r.Cluster.secretName()),
		CreateSecret: r.createSecret,
		Trusted:      r.registrar.Trusts,
		Changed:      changed,
	})
	r.certificate = shared
	watched := append(webhookConfigurations(), &corev1.Secret{})
	return r.addLoop(newLoop("certificate", 2*time.Second, watched...), shared.Sync)
}

// createSecret creates the CA's Secret with no data. It uses server-side apply,
// because RBAC can limit a patch to one name, but cannot so limit a create.
func (r *replica) createSecret(ctx context.Context) error {
	owners, err := r.owner.references(ctx)
	if err != nil {
		return err
	}
	secret := &unstructured.Unstructured{}
	secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	secret.SetNamespace(r.Cluster.Namespace)
	secret.SetName(r.Cluster.secretName())
	secret.SetOwnerReferences(owners)
	return r.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(secret))
}

// trust adds this replica's CA to the caBundle of the webhook configurations. It
// logs an error if the API server will refuse the certificate even with that CA.
func (r *replica) trust(ctx context.Context) error {
	roots := r.certificate.Roots()
	if serving, err := r.certificate.Certificate(); err == nil {
		if err := r.registrar.Verify(ctx, serving, roots); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "The API server will refuse the certificate")
		}
	}
	err := r.registrar.Trust(ctx, roots)
	// A conflict is soon tried again, so the port stays closed until then. Any other
	// error may last, and must not keep the replica from serving.
	if !apierrors.IsConflict(err) {
		r.awaitingTrust.Store(false)
	}
	return err
}
