package registration

import (
	"fmt"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// A subresource has no record, so it is registered only while a rule is for it. It has
// a condition of its own: a status is written far more often than its object, and a
// rule or a record that concerns the object is no reason to be called for that.

// subresourceCondition names the condition that subresourceLimits writes.
const subresourceCondition = conditionPrefix + "subresource-may-match"

const isForSubresource = "!(" + isForWholeObject + ")"

// subresourceRules returns an entry of the webhook's rules for each subresource that some rule is for.
func subresourceRules(set *rule.Set, known resources) []registrationv1.RuleWithOperations {
	namesByGroup := map[string][]string{}
	for _, r := range set.SubresourceRules() {
		for _, kind := range r.Kinds {
			if name := known.subresourceName(kind); name != "" {
				namesByGroup[kind.Group] = append(namesByGroup[kind.Group], name)
			}
		}
	}
	var rules []registrationv1.RuleWithOperations
	for _, group := range sets.List(sets.KeySet(namesByGroup)) {
		rules = append(rules, webhookRule(group, namesByGroup[group]...))
	}
	return rules
}

// subresourceName returns a name such as pods/binding, or "" if the cluster is not known to have the kind.
func (r resources) subresourceName(kind *kubeschema.Kind) string {
	if r.names[kind.GroupKind] == "" {
		return ""
	}
	return r.names[kind.GroupKind] + "/" + string(kind.Subresource)
}

// subresourceLimits returns the condition that a request to a subresource
// passes if some rule may match it. It returns nothing if no rule is for one.
func subresourceLimits(set *rule.Set) []registrationv1.MatchCondition {
	byMatch, byKindAlone := sets.New[string](), sets.New[string]()
	for _, r := range set.SubresourceRules() {
		for _, kind := range r.Kinds {
			byMatch.Insert(subresourceTerm(kind, filterOf(r, kind, false)))
			byKindAlone.Insert(subresourceTerm(kind, ""))
		}
	}
	for _, terms := range []sets.Set[string]{byMatch, byKindAlone} {
		expression := strings.Join(append([]string{isForWholeObject}, sets.List(terms)...), termSeparator)
		if terms.Len() > 0 && len(expression) <= maxExpression {
			return []registrationv1.MatchCondition{{Name: subresourceCondition, Expression: expression}}
		}
	}
	return nil
}

func subresourceTerm(kind *kubeschema.Kind, filter string) string {
	return fmt.Sprintf(`(%s && %s == %q%s)`, isFor(kind.Subresource), requestKind, qualifiedName(kind), andAlso(filter))
}

func isFor(subresource kubeschema.Subresource) string {
	return fmt.Sprintf(`request.?subResource.orValue("") == %q`, subresource)
}

// sendsSubresource is sends for a kind that describes a subresource.
func (c *Coverage) sendsSubresource(webhook registrationv1.MutatingWebhook, kind *kubeschema.Kind, filter string) bool {
	listed := slices.ContainsFunc(webhook.Rules, func(stored registrationv1.RuleWithOperations) bool {
		return includes(stored.APIGroups, kind.Group) && slices.Contains(stored.Resources, c.resources.subresourceName(kind))
	})
	stopsIt := func(condition registrationv1.MatchCondition) bool {
		terms := strings.Split(condition.Expression, termSeparator)
		switch {
		case isMayMatchCondition(condition):
			return !slices.Contains(terms, isForSubresource)
		case condition.Name == subresourceCondition:
			return !slices.Contains(terms, subresourceTerm(kind, filter)) && !slices.Contains(terms, subresourceTerm(kind, ""))
		default:
			return false
		}
	}
	return listed && !slices.ContainsFunc(webhook.MatchConditions, stopsIt)
}
