package celpolicy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// resource is a kind or a wildcard, or a subresource of a kind.
type resource struct {
	groupKind   kubeschema.GroupKind
	subresource kubeschema.Subresource
	// kind describes the objects that are sent to it.
	kind *kubeschema.Kind
	// plural is the resource's name in URLs, without the subresource.
	plural string
}

// spans reports whether a wildcard stands for another resource, or for all that another wildcard does.
func (r resource) spans(other resource) bool {
	wildcard := kubeschema.Wildcard{Group: r.groupKind.Group}
	return r.kind.IsStandIn() && r.groupKind != other.groupKind && other.subresource == "" && wildcard.StandsFor(other.groupKind)
}

// resources returns each that some constraints name, be it to include or to exclude it.
func (s *source) resources(all []constraints) []resource {
	var named []resource
	add := func(r resourceRule, mustBeKnown bool) {
		for i, entry := range r.resources {
			found := s.resourcesOfEntry(r, entry)
			at := r.at.Get("resources").Items()[i]
			if len(found) == 0 && mustBeKnown {
				at.Refuse(entry+" is not a built-in resource of "+strings.Join(quoted(r.groups), " or ")+", and a rule needs the name of its kind", "give its CRD with --crd")
			}
			for _, one := range found {
				if mustBeKnown && !isReachable(one) {
					at.Refuse("a rule can reach only the subresources status, pods/binding and pods/ephemeralcontainers", "list just those that the policy edits")
				}
				isNew := !slices.ContainsFunc(named, func(other resource) bool {
					return other.groupKind == one.groupKind && other.subresource == one.subresource
				})
				if isNew && isReachable(one) {
					named = append(named, s.described(one))
				}
			}
		}
	}
	for _, r := range all[0].included {
		add(r, lists(r.operations, "CREATE") || lists(r.operations, "UPDATE"))
	}
	// The other rules only narrow the policy's, so an unknown resource in them matters only beside a wildcard.
	hasWildcard := slices.ContainsFunc(named, func(r resource) bool { return r.kind.IsStandIn() })
	for i, c := range all {
		narrowing := c.excluded
		if i > 0 {
			narrowing = slices.Concat(c.included, c.excluded)
		}
		for _, r := range narrowing {
			hasSubresource := slices.ContainsFunc(r.resources, func(entry string) bool { return strings.Contains(entry, "/") })
			add(r, hasWildcard && !hasSubresource)
		}
	}
	return named
}

func quoted(texts []string) []string {
	var all []string
	for _, text := range texts {
		all = append(all, strconv.Quote(text))
	}
	return all
}

func (s *source) resourcesOfEntry(r resourceRule, entry string) []resource {
	plural, subresource, _ := strings.Cut(entry, "/")
	var found []resource
	for _, group := range r.groups {
		kinds := []*kubeschema.Kind{kubeschema.Wildcard{Group: group}.StandIn()}
		if plural != kubeschema.AnyName {
			kinds = s.catalog.KindsOfResource(group, plural)
		}
		for _, kind := range kinds {
			one := resource{groupKind: kind.GroupKind, subresource: kubeschema.Subresource(subresource), kind: kind, plural: plural}
			if plural == kubeschema.AnyName {
				one.groupKind = kubeschema.GroupKind{Group: group, Kind: kubeschema.AnyName}
			}
			found = append(found, one)
		}
	}
	return found
}

func isReachable(r resource) bool {
	switch r.subresource {
	case "":
		return true
	case kubeschema.StatusSubresource:
		return !r.kind.IsStandIn()
	case kubeschema.BindingSubresource, kubeschema.EphemeralSubresource:
		return r.groupKind == kubeschema.PodKind
	}
	return false
}

func (s *source) described(r resource) resource {
	if r.subresource == kubeschema.BindingSubresource {
		r.kind = s.catalog.Subresource(r.kind, r.subresource)
	}
	return r
}
