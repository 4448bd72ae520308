package server

import (
	"context"
	"errors"
	"time"

	admissionv1 "k8s.io/api/admission/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster/discovery"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster/owners"
	"github.com/kubegraft/kubegraft/pkg/internal/server/registration"
	"github.com/kubegraft/kubegraft/pkg/internal/server/rulestore"
)

// followRules keeps the rules of files, presets and Mutations in force.
func (m *member) followRules(restClient rest.Interface) error {
	cache, live := m.manager.GetCache(), m.manager.GetAPIReader()
	options := engine.Options{
		Namespaces:  rulestore.Namespaces{Cache: cache, Live: live},
		Owners:      owners.NewReader(restClient, m.Logger.WithName("owners")),
		OptOutLabel: m.OptOutLabel,
	}
	// Nothing that can be watched tells of an upgrade of the cluster, so the loop looks for one every minute.
	load := newLoop("rules", time.Minute, rulestore.CRDMetadata())
	mutations := &rulestore.Mutations{
		Lifetime: m.serving, Client: dynamic.New(restClient), CRDs: cache,
		SpecChanged: load.wake, StatusChanged: m.publishing.wakeSoon,
	}
	m.reporter = &rulestore.Reporter{Mutations: mutations, Writer: m.client.Status()}
	failures := rulestore.NewFailures(mutations, m.client.Status(), m.Logger.WithName("status"))
	m.rules = rulestore.NewCluster(rulestore.ClusterOptions{
		Files: m.files, Mutations: mutations, Cache: cache, Live: live, Schemas: discovery.NewReader(restClient),
		Changed: func(snapshot *rulestore.Snapshot) {
			m.use(snapshot.Set, options, func(request *admissionv1.AdmissionRequest, result engine.Result) {
				failures.Note(snapshot, request, result)
			})
			m.publishing.wake()
		},
	})
	m.metrics.loadErrors("files", m.rules.FileErrors)
	m.metrics.loadErrors("cluster", m.rules.Errors)
	m.metrics.flag("kubegraft_mutation_crd_served", "1 if the cluster serves Mutations, else 0.", mutations.Served)
	m.https.handle("/validate", withDeadline(&admission.Webhook{Handler: admission.HandlerFunc(m.rules.Validate)}))
	// Asking now has the cache filled before any loop runs, and so before any request.
	if _, err := cache.GetInformer(m.stopping, rulestore.NamespaceMetadata()); err != nil {
		return err
	}
	return errors.Join(m.watch("rules", m.files, load.wake), m.addLoop(load, m.rules.Sync), m.manager.Add(failures))
}

func (m *member) followRegistration() error {
	m.unregistered.Store(true)
	m.metrics.loadErrors("discovery", m.unavailableKinds.Load)
	return m.addLoop(m.publishing, m.publish)
}

// setRegistered exports the metric only once there is an answer. Otherwise a replica
// that cannot start would raise the alert for a missing registration.
func (m *member) setRegistered(registered bool) {
	m.unregistered.Store(!registered)
	m.exportRegistered.Do(func() {
		m.metrics.flag("kubegraft_registered", "1 if the registration exists, trusts the replica and covers all of its rules, else 0.", func() bool {
			return !m.unregistered.Load()
		})
	})
}

// publish compares the rules with the registration on every replica, so that each has
// true metrics. The leader also registers the rules, and only then reports on them, so
// that a write that follows kubectl wait --for=condition=Ready is sent to us.
func (m *member) publish(ctx context.Context) error {
	latest := m.rules.Latest()
	if latest.Set == nil {
		return nil
	}
	identity := registration.Identity{Roots: m.certificate.Roots()}
	if serving, err := m.certificate.Certificate(); err == nil {
		identity.Serving = serving
	}
	coverage, err := m.registrar.Inspect(ctx, latest.Set, identity)
	if err != nil {
		return err
	}
	// These errors have the loop run again, until the APIs answer.
	errs := coverage.Unavailable()
	m.unavailableKinds.Store(int64(len(errs)))
	leads := m.lease.Held()
	if leads {
		registerErr := m.registrar.Register(ctx, coverage)
		if apierrors.IsConflict(registerErr) {
			return registerErr
		}
		errs = append(errs, registerErr)
	} else {
		m.reporter.Forget()
	}
	// A replica that has not read its CA yet cannot tell whether the others are trusted.
	if !identity.Known() {
		return errors.Join(errs...)
	}
	if leads {
		errs = append(errs, m.reporter.Report(ctx, latest, coverage))
	}
	m.setRegistered(coverage.Complete())
	return errors.Join(errs...)
}
