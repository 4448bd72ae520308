// Package registration keeps three fields of the webhook's configuration
// current: rules, caBundle, and the matchConditions that bear our prefix.
// Whoever installed the configuration owns all the rest.
package registration

import (
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-logr/logr"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Registrar writes to the mutating and the validating configuration of one
// name. It never creates either, so deleting them switches kubegraft off.
type Registrar struct {
	Client client.Client
	Name   string
	// FilterByLabels allows conditions on an object's labels.
	FilterByLabels bool

	rotation rotation
	missing  bool
}

// Sync registers for what the rules can change, and has roots trusted. With no
// roots it leaves caBundle to someone else. It is called from one goroutine.
func (r *Registrar) Sync(ctx context.Context, set *rule.Set, roots []*x509.Certificate) error {
	mutating, validating, err := r.read(ctx)
	if err != nil {
		return err
	}
	log := logr.FromContextOrDiscard(ctx)
	if missing := mutating.Name == ""; missing != r.missing {
		if r.missing = missing; missing {
			log.Info("There is no MutatingWebhookConfiguration to keep current", "name", r.Name)
		}
	}
	wantMutating, wantValidating := mutating.DeepCopy(), validating.DeepCopy()
	if roots != nil {
		keepOld := r.rotation.overlaps(roots, time.Now())
		for _, config := range clientConfigs(wantMutating, wantValidating) {
			if config.CABundle, err = bundle(config.CABundle, roots, keepOld); err != nil {
				return err
			}
		}
	}
	rules := webhookRules(log, set, r.Client.RESTMapper())
	register := func(derived []registrationv1.MatchCondition) error {
		want := wantMutating.DeepCopy()
		for i := range want.Webhooks {
			webhook := &want.Webhooks[i]
			webhook.Rules, webhook.MatchConditions = rules, withDerived(webhook.MatchConditions, derived)
		}
		return r.patch(ctx, mutating, want)
	}
	err = register(conditions(set, r.FilterByLabels))
	// Conditions only save calls. A user's own may leave no room for them.
	if apierrors.IsInvalid(err) {
		log.Info("Registering without derived matchConditions, which were refused", "cause", err.Error())
		err = register(nil)
	}
	if err = errors.Join(err, r.patch(ctx, validating, wantValidating)); err == nil {
		r.rotation.published(roots, time.Now())
	}
	return err
}

// Trusts reports whether every webhook of ours has ca in its caBundle.
func (r *Registrar) Trusts(ctx context.Context, ca *x509.Certificate) (bool, error) {
	mutating, validating, err := r.read(ctx)
	if err != nil {
		return false, err
	}
	lacks := func(config *registrationv1.WebhookClientConfig) bool {
		return !slices.ContainsFunc(parseBundle(config.CABundle), ca.Equal)
	}
	return !slices.ContainsFunc(clientConfigs(mutating, validating), lacks), nil
}

// read returns an empty configuration for one that does not exist.
func (r *Registrar) read(ctx context.Context) (
	*registrationv1.MutatingWebhookConfiguration, *registrationv1.ValidatingWebhookConfiguration, error,
) {
	mutating, validating := &registrationv1.MutatingWebhookConfiguration{}, &registrationv1.ValidatingWebhookConfiguration{}
	key := client.ObjectKey{Name: r.Name}
	return mutating, validating, errors.Join(
		client.IgnoreNotFound(r.Client.Get(ctx, key, mutating)),
		client.IgnoreNotFound(r.Client.Get(ctx, key, validating)),
	)
}

// patch sends only the difference, so that the server comes to own nothing else.
func (r *Registrar) patch(ctx context.Context, current, want client.Object) error {
	if equality.Semantic.DeepEqual(current, want) {
		return nil
	}
	if err := r.Client.Patch(ctx, want, client.StrategicMergeFrom(current, client.MergeFromWithOptimisticLock{})); err != nil {
		return client.IgnoreNotFound(fmt.Errorf("update the registration: %w", err))
	}
	logr.FromContextOrDiscard(ctx).Info("Updated the registration", "name", r.Name, "generation", want.GetGeneration())
	return nil
}

func clientConfigs(
	mutating *registrationv1.MutatingWebhookConfiguration, validating *registrationv1.ValidatingWebhookConfiguration,
) []*registrationv1.WebhookClientConfig {
	var configs []*registrationv1.WebhookClientConfig
	for i := range mutating.Webhooks {
		configs = append(configs, &mutating.Webhooks[i].ClientConfig)
	}
	for i := range validating.Webhooks {
		configs = append(configs, &validating.Webhooks[i].ClientConfig)
	}
	return configs
}

// withDerived replaces our conditions among a webhook's, and moves none that stays.
func withDerived(current, derived []registrationv1.MatchCondition) []registrationv1.MatchCondition {
	kept := slices.DeleteFunc(current, func(c registrationv1.MatchCondition) bool {
		return strings.HasPrefix(c.Name, conditionPrefix) && !slices.Contains(derived, c)
	})
	for _, c := range derived {
		if !slices.Contains(kept, c) {
			kept = append(kept, c)
		}
	}
	return kept
}
