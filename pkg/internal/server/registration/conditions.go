package registration

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// conditionPrefix marks the matchConditions that the server owns.
const conditionPrefix = "kubegraft.io/"

// The condition that someRuleMayMatch writes, and the text between its terms.
const (
	mayMatchCondition = conditionPrefix + "some-rule-may-match"
	termSeparator     = " ||\n"
)

// maxExpression is the length past which a condition might cost the API server
// more than the call that it saves. It is far inside the API server's budget.
const maxExpression = 8 << 10

// conditions returns matchConditions that hold for every request that the set
// could change, warn of or deny.
func conditions(set *rule.Set, filterByLabels bool) []registrationv1.MatchCondition {
	var derived []registrationv1.MatchCondition
	for _, mark := range exempt.Marks {
		derived = append(derived, registrationv1.MatchCondition{Name: conditionPrefix + mark.Condition, Expression: lacks(mark)})
	}
	expression := someRuleMayMatch(set, filterByLabels)
	if expression != "" && len(expression) <= maxExpression {
		derived = append(derived, registrationv1.MatchCondition{Name: mayMatchCondition, Expression: expression})
	}
	return derived
}

// lacks returns the test that an object does not have a mark.
func lacks(mark exempt.Mark) string {
	test := matchcel.Lacks(celenv.Object, mark)
	if mark.Kind.Empty() {
		return test
	}
	return fmt.Sprintf("request.kind.kind != %q || request.kind.group != %q || %s", mark.Kind.Kind, mark.Kind.Group, test)
}

// someRuleMayMatch returns a CEL test that a request passes if any rule could match it.
// It returns "" if no rule has a filter, since the registration's rules then say as much.
//
// It has a term for each rule that asks no more than the rule does, so it is
// false only if no rule matches the object as sent. Then no rule changes it, and
// so none comes to match later: that one rule may set the label that another
// selects on does not matter. For the same reason no term may be left out.
func someRuleMayMatch(set *rule.Set, filterByLabels bool) string {
	kindsByFilter := map[string][]string{}
	for _, r := range set.Rules() {
		for _, kind := range r.Kinds {
			filter := filterOf(r, kind, filterByLabels)
			kindsByFilter[filter] = append(kindsByFilter[filter], kind.Kind)
		}
	}
	// A kind that some rule matches with no filter is always sent, and needs no other term.
	always := kindsByFilter[""]
	var terms []string
	for _, filter := range slices.Sorted(maps.Keys(kindsByFilter)) {
		kinds := slices.DeleteFunc(slices.Clone(kindsByFilter[filter]), func(kind string) bool { return slices.Contains(always, kind) })
		if len(kinds) > 0 {
			terms = append(terms, "(request.kind.kind in "+matchcel.List(kinds)+" && "+filter+")")
		}
	}
	if len(terms) > 0 && len(always) > 0 {
		terms = append(terms, "request.kind.kind in "+matchcel.List(always))
	}
	return strings.Join(terms, termSeparator)
}

// letsThrough reports whether stored conditions, which someRuleMayMatch may have
// written for other rules, hold for every object of a kind that passes filter.
func letsThrough(stored []registrationv1.MatchCondition, kind *kubeschema.Kind, filter string) bool {
	i := slices.IndexFunc(stored, func(c registrationv1.MatchCondition) bool { return c.Name == mayMatchCondition })
	if i < 0 {
		return true
	}
	for term := range strings.SplitSeq(stored[i].Expression, termSeparator) {
		// A term is `request.kind.kind in [KINDS]` or `(request.kind.kind in [KINDS] && FILTER)`.
		kinds, rest, _ := strings.Cut(term, "]")
		hasKind := strings.Contains(kinds, strconv.Quote(kind.Kind))
		asksNoMore := rest == "" || rest == " && "+filter+")"
		if hasKind && asksNoMore {
			return true
		}
	}
	return false
}

// filterOf returns a test that an object must pass for a rule to match it, or "" if there is none.
func filterOf(r *rule.Rule, kind *kubeschema.Kind, filterByLabels bool) string {
	var tests []string
	if kind.Scope == kubeschema.Namespaced {
		tests = matchcel.NamespaceTests(matchcel.RequestNamespace, r.Match)
	}
	if filterByLabels {
		tests = append(tests, matchcel.LabelTests(celenv.Object, r.Spec.Match.ObjectSelector)...)
	}
	return strings.Join(tests, " && ")
}
