package drift

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// checkWildcards checks the served kinds that only a wildcard matches. Few users may
// list every kind, so one that is forbidden gets a note, and leaves the report clean.
func (s *scan) checkWildcards(ctx context.Context, rules *rule.Set) error {
	resources, err := s.wildcardResources(ctx, rules)
	if err != nil {
		return err
	}
	var forbidden []string
	for _, resource := range resources {
		name := rules.Catalog().KindInRequest(resource.GroupKind(), nil).String()
		err := s.checkResource(ctx, resource)
		switch {
		case apierrors.IsForbidden(err):
			forbidden = append(forbidden, name)
		case apierrors.IsNotFound(err):
			// Its CRD has been deleted since it was discovered, and its objects with it.
		case concernsOneKind(err):
			s.report.Unlisted = append(s.report.Unlisted, Unlisted{Kind: name, Reason: err.Error()})
		case err != nil:
			return fmt.Errorf("list %s: %w", name, err)
		}
	}
	if forbidden != nil {
		const note = "a wildcard also stands for kinds that you may not list, which were not checked: "
		s.report.Notes = append(s.report.Notes, note+strings.Join(forbidden, ", "))
	}
	return nil
}

// wildcardResources returns the resources for checkWildcards, in order of kind. It reports the groups that do not answer.
func (s *scan) wildcardResources(ctx context.Context, rules *rule.Set) ([]cluster.Resource, error) {
	if !slices.ContainsFunc(rules.Rules(), (*rule.Rule).HasWildcard) {
		return nil, nil
	}
	groups, err := s.Client.Groups(ctx)
	if err != nil {
		return nil, err
	}
	var resources []cluster.Resource
	for _, group := range groups {
		if !slices.ContainsFunc(rules.Rules(), func(r *rule.Rule) bool { return r.SpansGroup(group.Name) }) {
			continue
		}
		stored, err := s.Client.StoredResources(ctx, group)
		if concernsOneKind(err) {
			s.report.Unlisted = append(s.report.Unlisted, Unlisted{Kind: kubeschema.Wildcard{Group: group.Name}.String(), Reason: err.Error()})
		} else if err != nil {
			return nil, err
		}
		for _, resource := range stored {
			if s.isLeftToWildcards(rules, resource) {
				resources = append(resources, resource)
			}
		}
	}
	slices.SortFunc(resources, func(a, b cluster.Resource) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Group, b.Group))
	})
	return resources, nil
}

// isLeftToWildcards reports whether no rule names a resource, and a wildcard can match the objects of it that the query asks for.
func (s *scan) isLeftToWildcards(rules *rule.Set, resource cluster.Resource) bool {
	kind := resource.GroupKind()
	if rules.Names(kind) || s.Query.Namespace != "" && !resource.Namespaced {
		return false
	}
	hasNamespace := resource.Namespaced || kind == kubeschema.NamespaceKind
	return slices.ContainsFunc(rules.Rules(), func(r *rule.Rule) bool {
		return r.Plans(kind) != nil && (hasNamespace || !r.Match.ChoosesNamespaces())
	})
}
