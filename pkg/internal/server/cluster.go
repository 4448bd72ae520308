package server

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-logr/logr"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/kubegraft/kubegraft/pkg/internal/server/certs"
	"github.com/kubegraft/kubegraft/pkg/internal/server/lease"
	"github.com/kubegraft/kubegraft/pkg/internal/server/registration"
	"github.com/kubegraft/kubegraft/pkg/internal/server/rulestore"
)

// fieldManager is the name under which the server owns the fields that it writes.
const fieldManager = "kubegraft"

// ClusterOptions say where the server is installed.
type ClusterOptions struct {
	Config *rest.Config
	// Name is that of the webhook configurations and, in Namespace, of the
	// Service, the Deployment and the Lease.
	Namespace, Name string
	// FilterByLabels lets the registration skip objects whose labels no rule selects.
	FilterByLabels bool
}

func (o *ClusterOptions) secretName() string { return o.Name + "-ca" }

// member is the server's life in a cluster. Every replica follows the rules and
// looks after its own certificate. The one that holds the lease also registers
// the rules and reports on them.
type member struct {
	*server
	client    client.Client
	owner     *owner
	lease     *lease.Lease
	registrar *registration.Registrar
	reporter  *rulestore.Reporter
	rules     *rulestore.Cluster
	// unavailableKinds counts the kinds of rules whose API could not be asked.
	unavailableKinds atomic.Int64
	exportRegistered sync.Once
	// publishing and trusting run publish and trust.
	publishing, trusting *loop
}

func (s *server) joinCluster() error {
	restClient, err := s.Cluster.newRESTClient()
	if err != nil {
		return err
	}
	m := &member{
		server:     s,
		client:     client.WithFieldOwner(s.manager.GetClient(), fieldManager),
		publishing: newLoop("registration", time.Minute, &registrationv1.MutatingWebhookConfiguration{}),
		trusting:   newLoop("ca-bundle", time.Minute, webhookConfigurations()...),
	}
	m.owner = &owner{reader: s.manager.GetAPIReader(), key: m.key(s.Cluster.Name)}
	// The Deployment is read now because it is gone during an uninstall, when the Lease or
	// the Secret may be made again. An error is met again by whoever needs the answer.
	_, _ = m.owner.references(s.stopping)
	m.registrar = &registration.Registrar{
		Client: m.client, Discovery: restClient, Name: s.Cluster.Name, FilterByLabels: s.Cluster.FilterByLabels,
	}
	return errors.Join(
		m.followRules(restClient), m.followCertificates(), m.campaign(),
		m.followRegistration(), m.addLoop(m.trusting, m.trust),
	)
}

func webhookConfigurations() []client.Object {
	return []client.Object{&registrationv1.MutatingWebhookConfiguration{}, &registrationv1.ValidatingWebhookConfiguration{}}
}

func (m *member) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: m.Cluster.Namespace, Name: name}
}

func (m *member) followCertificates() error {
	m.awaitingTrust.Store(true)
	changed := func() {
		m.trusting.wake()
		m.publishing.wake()
	}
	if m.CertDir != "" {
		return m.useCertDir(changed)
	}
	shared := certs.NewShared(certs.SharedOptions{
		Hosts:        append(m.https.hosts(), m.Cluster.Name+"."+m.Cluster.Namespace+".svc"),
		Client:       m.client,
		Secret:       m.key(m.Cluster.secretName()),
		CreateSecret: m.createSecret,
		Trusted:      m.registrar.Trusts,
		Changed:      changed,
	})
	m.certificate = shared
	return m.addLoop(newLoop("certificate", 2*time.Second, append(webhookConfigurations(), &corev1.Secret{})...), shared.Sync)
}

// createSecret applies, since RBAC can limit that to one name and cannot so limit a create.
func (m *member) createSecret(ctx context.Context) error {
	owners, err := m.owner.references(ctx)
	if err != nil {
		return err
	}
	secret := &unstructured.Unstructured{}
	secret.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("Secret"))
	secret.SetNamespace(m.Cluster.Namespace)
	secret.SetName(m.Cluster.secretName())
	secret.SetOwnerReferences(owners)
	return m.client.Apply(ctx, client.ApplyConfigurationFromUnstructured(secret))
}

// trust registers this replica's CA, and logs a certificate that is of no use even so.
func (m *member) trust(ctx context.Context) error {
	roots := m.certificate.Roots()
	if serving, err := m.certificate.Certificate(); err == nil {
		if err := m.registrar.Verify(ctx, serving, roots); err != nil {
			logr.FromContextOrDiscard(ctx).Error(err, "The API server will refuse the certificate")
		}
	}
	err := m.registrar.Trust(ctx, roots)
	if !apierrors.IsConflict(err) {
		m.awaitingTrust.Store(false)
	}
	return err
}

func (m *member) campaign() error {
	// A request that hangs must not use up the time that there is to renew.
	config := rest.CopyConfig(m.Cluster.Config)
	config.Timeout = 5 * time.Second
	leases, err := coordinationclient.NewForConfig(config)
	if err != nil {
		return err
	}
	m.lease = &lease.Lease{
		Client: leases, Namespace: m.Cluster.Namespace, Name: m.Cluster.Name,
		Owners: m.owner.references, Acquired: m.publishing.wake,
	}
	return m.manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		// Handing over at once lets the next version's rules be registered while this one drains.
		ctx, resign := context.WithCancel(ctx)
		defer resign()
		defer context.AfterFunc(m.stopping, resign)()
		return m.lease.Campaign(ctx, m.Logger)
	}))
}
