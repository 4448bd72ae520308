// Package drift finds the live objects that rules would still change. It only reads.
package drift

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// Scanner goes through a cluster's objects.
type Scanner struct {
	Client *cluster.Client
	Query  cluster.Query
	// Exclusions are the webhook's. A namespace that Query names is checked even if it is excluded by name.
	Exclusions exempt.Exclusions
	// Progress is called after each object.
	Progress func(resource cluster.Resource, sofar *Report)

	catalog    *kubeschema.Catalog
	namespaces engine.Namespaces
	trials     []trial
}

// Scan checks every object of the kinds that the rules match. A kind that the user may
// not list, or whose API is down, is reported, and does not stop the others.
func (s *Scanner) Scan(ctx context.Context, rules *rule.Set) (*Report, error) {
	report := &Report{Stale: []Stale{}, Failures: []Failure{}, Unlisted: []Unlisted{}}
	s.catalog = rules.Catalog()
	s.namespaces = s.Client.Namespaces()
	options := engine.Options{Namespaces: s.namespaces, Owners: s.Client.Owners(), OptOutLabel: s.Exclusions.OptOutLabel}
	var err error
	if s.trials, report.notes, err = newTrials(rules, options); err != nil {
		return nil, err
	}
	for _, kind := range kindsOf(rules) {
		switch err := s.scan(ctx, kind, report); {
		case meta.IsNoMatchError(err):
			report.notes = append(report.notes, "the cluster does not serve "+kind.String())
		case concernsOneKind(err):
			report.Unlisted = append(report.Unlisted, Unlisted{kind.String(), err.Error()})
		case err != nil:
			return nil, fmt.Errorf("list %s: %w", kind, err)
		}
	}
	return report, nil
}

// kindsOf returns the kinds that rules match, each once and in order of name.
func kindsOf(rules *rule.Set) []*kubeschema.Kind {
	var kinds []*kubeschema.Kind
	for _, r := range rules.Rules() {
		kinds = append(kinds, r.Kinds...)
	}
	slices.SortFunc(kinds, func(a, b *kubeschema.Kind) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
	})
	return slices.CompactFunc(kinds, func(a, b *kubeschema.Kind) bool { return a.GroupKind == b.GroupKind })
}

// concernsOneKind reports whether other kinds may still be listed after an error.
// The API server has then answered, or an API behind it has failed to in time.
func concernsOneKind(err error) bool {
	_, answered := errors.AsType[*apierrors.StatusError](err)
	if answered {
		// These two are about the user's credentials or selector.
		return !apierrors.IsUnauthorized(err) && !apierrors.IsBadRequest(err)
	}
	return errors.Is(err, context.DeadlineExceeded)
}

func (s *Scanner) scan(ctx context.Context, kind *kubeschema.Kind, report *Report) error {
	resource, err := s.Client.Discover(ctx, kind.GroupKind)
	if err != nil {
		return err
	}
	if s.Query.Namespace != "" && !resource.Namespaced {
		report.notes = append(report.notes, kind.String()+" is in no namespace, and was not checked")
		return nil
	}
	for object, err := range s.Client.List(ctx, resource, s.Query) {
		if err != nil {
			return err
		}
		id := identify(object)
		namespace := id.Namespace
		if resource.GroupKind() == kubeschema.NamespaceKind {
			namespace = id.Name
		}
		if s.Query.Namespace == "" && s.Exclusions.Excludes(namespace) {
			continue
		}
		changes, failures, err := s.judge(ctx, object)
		if err != nil {
			return err
		}
		// Only now, so that a namespace with nothing to report is never fetched.
		if len(changes)+len(failures) > 0 && !s.namespaceOptsOut(ctx, id.Namespace) {
			report.add(id, changes, failures)
		}
		report.Checked++
		s.Progress(resource, report)
	}
	return nil
}

// namespaceOptsOut stands in for the registration's namespaceSelector. A namespace
// that cannot be read does not opt out, so that nothing stale is hidden.
func (s *Scanner) namespaceOptsOut(ctx context.Context, name string) bool {
	if s.Exclusions.OptOutLabel == "" || name == "" {
		return false
	}
	namespace, err := s.namespaces.Metadata(ctx, name)
	return err == nil && exempt.LabelsOptOut(namespace.Labels, s.Exclusions.OptOutLabel)
}
