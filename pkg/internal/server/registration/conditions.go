package registration

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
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
	var value strings.Builder
	value.WriteString("object")
	for _, key := range mark.Path {
		if validation.IsCIdentifier(key) == nil {
			fmt.Fprintf(&value, ".?%s", key)
		} else {
			fmt.Fprintf(&value, "[?%q]", key)
		}
	}
	test := "!" + value.String() + ".hasValue()"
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
			terms = append(terms, "(request.kind.kind in "+list(kinds)+" && "+filter+")")
		}
	}
	if len(terms) > 0 && len(always) > 0 {
		terms = append(terms, "request.kind.kind in "+list(always))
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
		tests = namespaceTests(r.Spec.Match)
	}
	if filterByLabels {
		tests = append(tests, labelTests(r.Spec.Match.ObjectSelector)...)
	}
	return strings.Join(tests, " && ")
}

func namespaceTests(match v1alpha1.Match) []string {
	var tests []string
	if len(match.Namespaces) > 0 {
		tests = append(tests, namespaceIn(match.Namespaces))
	}
	if len(match.ExcludeNamespaces) > 0 {
		tests = append(tests, "!("+namespaceIn(match.ExcludeNamespaces)+")")
	}
	return tests
}

func namespaceIn(globs rule.Globs) string {
	// It is absent for a cluster-scoped kind of another group that has the same name.
	const namespace = `request.?namespace.orValue("")`
	if globs.Literal() {
		return namespace + " in " + list(globs)
	}
	patterns := make([]string, len(globs))
	for i, glob := range globs {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*")
	}
	return fmt.Sprintf("%s.matches(%q)", namespace, "^("+strings.Join(patterns, "|")+")$")
}

func labelTests(selector *metav1.LabelSelector) []string {
	if selector == nil {
		return nil
	}
	var tests []string
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		tests = append(tests, labelIn(key, []string{selector.MatchLabels[key]}))
	}
	for _, requirement := range selector.MatchExpressions {
		switch requirement.Operator {
		case metav1.LabelSelectorOpIn:
			tests = append(tests, labelIn(requirement.Key, requirement.Values))
		case metav1.LabelSelectorOpNotIn:
			tests = append(tests, "!("+labelIn(requirement.Key, requirement.Values)+")")
		case metav1.LabelSelectorOpExists:
			tests = append(tests, label(requirement.Key)+".hasValue()")
		case metav1.LabelSelectorOpDoesNotExist:
			tests = append(tests, "!"+label(requirement.Key)+".hasValue()")
		}
	}
	return tests
}

func label(key string) string { return fmt.Sprintf("object.?metadata.?labels[?%q]", key) }

// labelIn reads an absent label as a value that no selector may hold.
func labelIn(key string, values []string) string {
	return label(key) + `.orValue("(none)") in ` + list(values)
}

// list returns a CEL list of distinct strings. CEL reads Go's quoting of valid UTF-8 as Go does.
func list(values []string) string {
	quoted := slices.Compact(slices.Sorted(slices.Values(values)))
	for i, value := range quoted {
		quoted[i] = strconv.Quote(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
