package registration

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apiserver/pkg/authentication/user"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// A wildcard is registered as * in the webhook's rules, so that a new CRD or aggregated API
// is covered from its first write. Those rules cannot make exceptions, and so conditions do.

// wildcardCondition names the condition that wildcardLimits writes.
const wildcardCondition = conditionPrefix + "named-or-open-to-wildcards"

const (
	requestResource  = `request.resource.group + "/" + request.resource.resource`
	isForWholeObject = `request.?subResource.orValue("") == ""`
	// wildcardSeparator stands between the parts of wildcardTerm. It must not contain termSeparator.
	wildcardSeparator = "\n  || "
)

func (r retainedResource) isWildcard() bool { return r.Resource == wildcard }

// withoutWildcards returns the retained resources that have a name.
func withoutWildcards(retained sets.Set[retainedResource]) sets.Set[retainedResource] {
	return sets.New(slices.DeleteFunc(retained.UnsortedList(), retainedResource.isWildcard)...)
}

// wildcardLimits returns the condition that keeps a * in the webhook's rules from bringing what no
// wildcard stands for, or nothing if there is no such *. Unlike our other conditions it does more than
// save calls: without it, under failurePolicy Fail, every Lease in the cluster would depend on kubegraft.
//
// It also leaves out two sorts of write that must succeed while kubegraft is down. An API server
// does not start until it has written its own roles and priority classes. And helm upgrade,
// which may be what mends the installation, writes the chart's objects that are in no namespace.
func wildcardLimits(retained sets.Set[retainedResource], installation string) []registrationv1.MatchCondition {
	named := withoutWildcards(retained)
	if named.Len() == retained.Len() {
		return nil
	}
	var names []string
	for resource := range named {
		names = append(names, resource.Group+"/"+resource.Resource)
	}
	ownObjects := []string{
		rbacv1.GroupName + "/clusterroles/" + installation,
		rbacv1.GroupName + "/clusterrolebindings/" + installation,
		apiextensionsv1.GroupName + "/customresourcedefinitions/mutations." + v1alpha1.GroupVersion.Group,
	}
	isOpen := []string{
		needNotBeNamed(),
		fmt.Sprintf(`request.?userInfo.?username.orValue("") != %q`, user.APIServerUser),
		fmt.Sprintf(`!(%s + "/" + request.?name.orValue("") in %s)`, requestResource, matchcel.List(ownObjects)),
	}
	terms := []string{isForSubresource}
	if names != nil {
		terms = append(terms, requestResource+" in "+matchcel.List(names))
	}
	terms = append(terms, strings.Join(isOpen, " && "))
	return []registrationv1.MatchCondition{{Name: wildcardCondition, Expression: strings.Join(terms, termSeparator)}}
}

// passesWildcardLimits reports whether stored conditions let through all of a resource that a rule names.
func passesWildcardLimits(stored []registrationv1.MatchCondition, group, resource string) bool {
	i := slices.IndexFunc(stored, func(c registrationv1.MatchCondition) bool { return c.Name == wildcardCondition })
	return i < 0 || strings.Contains(stored[i].Expression, strconv.Quote(group+"/"+resource))
}

// needNotBeNamed returns the test that the request's kind is one that wildcards can stand for.
func needNotBeNamed() string {
	groups, kinds := kubeschema.BeyondWildcards()
	return strings.Join(notAmong(rule.KindList{Groups: groups, Kinds: kinds}), " && ")
}

// notAmong returns the tests that the request's kind is not in a list.
func notAmong(list rule.KindList) []string {
	var tests []string
	if len(list.Groups) > 0 {
		tests = append(tests, "!(request.kind.group in "+matchcel.List(list.Groups)+")")
	}
	var names []string
	for _, gk := range list.Kinds {
		names = append(names, gk.Group+"/"+gk.Kind)
	}
	if names != nil {
		tests = append(tests, "!("+requestKind+" in "+matchcel.List(names)+")")
	}
	return tests
}

// wildcardTermStart is what all the parts of wildcardTerm have in common.
func wildcardTermStart() string {
	return "(" + isForWholeObject + " && " + needNotBeNamed() + " && (false"
}

const wildcardTermEnd = "\n))"

// wildcardTerm is ruleTerms for the wildcards of all the rules, or "" if there are none. They
// share one term, so that the long list of what they never stand for is written only once.
func wildcardTerm(set *rule.Set, filter filterFunc) string {
	parts := sets.New[string]()
	for _, r := range set.ObjectRules() {
		for _, kind := range r.Kinds {
			if kind.IsStandIn() {
				parts.Insert(wildcardPart(kind.Group, r.ExcludedKinds, operationTest(r.Match.Operations...), filter(r, kind)))
			}
		}
	}
	if parts.Len() == 0 {
		return ""
	}
	return wildcardTermStart() + wildcardSeparator + strings.Join(sets.List(parts), wildcardSeparator) + wildcardTermEnd
}

// wildcardPart returns the test of one wildcard of one rule. The last two tests may be "".
func wildcardPart(group string, excluded rule.KindList, operation, filter string) string {
	inGroup := "true"
	if group != wildcard {
		inGroup = fmt.Sprintf("request.kind.group == %q", group)
	}
	return inGroup + andAlso(strings.Join(notAmong(excluded), " && ")) + andAlso(operation) + andAlso(filter)
}

// letsWildcardThrough is letsThrough for a wildcard of a rule.
func letsWildcardThrough(stored []registrationv1.MatchCondition, r *rule.Rule, standIn *kubeschema.Kind, operation v1alpha1.Operation, filter string) bool {
	i := slices.IndexFunc(stored, isMayMatchCondition)
	if i < 0 {
		return true
	}
	_, rest, hasTerm := strings.Cut(stored[i].Expression, wildcardTermStart())
	if !hasTerm {
		return false
	}
	term, _, _ := strings.Cut(rest, wildcardTermEnd)
	parts := strings.Split(term, wildcardSeparator)
	// A stored part will do if it has no test but those of this rule.
	for _, group := range []string{standIn.Group, wildcard} {
		for _, excluded := range []rule.KindList{r.ExcludedKinds, {}} {
			for _, sameOperation := range []string{operationTest(operation), ""} {
				if slices.Contains(parts, wildcardPart(group, excluded, sameOperation, filter)) ||
					slices.Contains(parts, wildcardPart(group, excluded, sameOperation, "")) {
					return true
				}
			}
		}
	}
	return false
}

// wildcardNamespaceTests are a rule's tests of namespaces for kinds of any scope, which only the request tells.
// They let every Namespace through, because a request to create one need not have its name.
func wildcardNamespaceTests(match rule.Match) []string {
	const isNamespace = `request.kind.kind == "Namespace"`
	tests := strings.Join(matchcel.NamespaceTests(matchcel.RequestNamespace, match), " && ")
	switch {
	case match.ChoosesNamespaces():
		return []string{fmt.Sprintf(`(%s || %s != ""%s)`, isNamespace, matchcel.RequestNamespace, andAlso(tests))}
	case tests != "":
		return []string{fmt.Sprintf(`(%s || %s == "" || %s)`, isNamespace, matchcel.RequestNamespace, tests)}
	default:
		return nil
	}
}
