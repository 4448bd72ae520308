package server

import (
	"context"
	"errors"
	"time"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	coordinationclient "k8s.io/client-go/kubernetes/typed/coordination/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/certs"
	"github.com/kubegraft/kubegraft/pkg/internal/lease"
	"github.com/kubegraft/kubegraft/pkg/internal/registration"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/source"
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

// member is the server's life in a cluster. Every replica reads; the one that
// holds the lease also writes.
type member struct {
	*server
	client    client.Client
	creator   *creator
	lease     *lease.Lease
	writers   []*loop
	registrar *registration.Registrar
	// register and report keep the registration and the Mutations' status current.
	register, report *loop
}

func (s *server) joinCluster() error {
	m := &member{
		server:   s,
		client:   client.WithFieldOwner(s.manager.GetClient(), fieldManager),
		lease:    &lease.Lease{Namespace: s.Cluster.Namespace, Name: s.Cluster.Name},
		register: newLoop("registration", time.Minute, webhookConfigurations()...),
		report:   newLoop("status", time.Hour, &v1alpha1.Mutation{}),
	}
	m.creator = &creator{client: m.client, reader: s.manager.GetAPIReader(), deployment: m.key(s.Cluster.Name)}
	m.registrar = &registration.Registrar{Client: m.client, Name: s.Cluster.Name, FilterByLabels: s.Cluster.FilterByLabels}
	return errors.Join(m.followRules(), m.followCertificates(), m.addWriter(m.register, m.syncRegistration), m.campaign())
}

func webhookConfigurations() []client.Object {
	return []client.Object{&registrationv1.MutatingWebhookConfiguration{}, &registrationv1.ValidatingWebhookConfiguration{}}
}

func (m *member) key(name string) client.ObjectKey {
	return client.ObjectKey{Namespace: m.Cluster.Namespace, Name: name}
}

func (m *member) followRules() error {
	namespaces := source.Namespaces{Cache: m.manager.GetCache(), Live: m.manager.GetAPIReader()}
	rules := source.NewCluster(m.files, m.client, m.manager.GetAPIReader(), func(set *rule.Set) {
		m.use(set, namespaces)
		m.register.wake()
	})
	m.metrics.loadErrors("cluster", rules.Errors)
	m.https.handle("/validate", withDeadline(&admission.Webhook{Handler: admission.HandlerFunc(rules.Validate)}))
	// Asking now has the cache filled before any loop runs, and so before any request.
	if _, err := m.manager.GetCache().GetInformer(m.stopping, source.NamespaceMetadata()); err != nil {
		return err
	}
	load := newLoop("rules", time.Hour, &v1alpha1.Mutation{}, source.CRDMetadata())
	return errors.Join(
		m.watch("rules", m.files, load.wake),
		m.addWriter(m.report, rules.Report),
		m.addLoop(load, func(ctx context.Context) error {
			defer m.report.wake()
			return rules.Sync(ctx)
		}),
	)
}

func (m *member) followCertificates() error {
	if m.CertDir != "" {
		return m.useCertDir(m.register.wake)
	}
	service := m.Cluster.Name + "." + m.Cluster.Namespace + ".svc"
	shared := certs.NewShared(certs.SharedOptions{
		Hosts:        append(m.https.hosts(), service),
		Client:       m.client,
		Secret:       m.key(m.Cluster.secretName()),
		Trusted:      m.registrar.Trusts,
		RootsChanged: m.register.wake,
		CreateSecret: func(ctx context.Context) error {
			return m.creator.create(ctx, corev1.SchemeGroupVersion.WithKind("Secret"), m.Cluster.secretName())
		},
	})
	m.certificate = shared
	return errors.Join(
		m.addWriter(newLoop("authority", time.Hour, &corev1.Secret{}), shared.Renew),
		m.addLoop(newLoop("certificate", 2*time.Second, append(webhookConfigurations(), &corev1.Secret{})...), shared.Follow),
	)
}

func (m *member) syncRegistration(ctx context.Context) error {
	running := m.running.Load()
	if running == nil {
		return nil
	}
	return m.registrar.Sync(ctx, running.set, m.certificate.Roots())
}

// addWriter adds a loop that runs only while this replica holds the lease.
func (m *member) addWriter(l *loop, sync func(context.Context) error) error {
	m.writers = append(m.writers, l)
	return m.addLoop(l, func(ctx context.Context) error {
		if !m.lease.Held() {
			return nil
		}
		return sync(ctx)
	})
}

func (m *member) campaign() (err error) {
	// A request that hangs must not use up the time that there is to renew.
	config := rest.CopyConfig(m.Cluster.Config)
	config.Timeout = 5 * time.Second
	if m.lease.Client, err = coordinationclient.NewForConfig(config); err != nil {
		return err
	}
	m.lease.Acquired = func(ctx context.Context) {
		for _, writer := range m.writers {
			writer.wake()
		}
		if err := m.creator.create(ctx, coordinationv1.SchemeGroupVersion.WithKind("Lease"), m.Cluster.Name); err != nil {
			m.Logger.Error(err, "Could not mark the Lease for removal with the Deployment")
		}
	}
	return m.manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		// Handing over at once lets the next version's rules be registered while this one drains.
		ctx, resign := context.WithCancel(ctx)
		defer resign()
		defer context.AfterFunc(m.stopping, resign)()
		return m.lease.Campaign(ctx, m.Logger)
	}))
}
