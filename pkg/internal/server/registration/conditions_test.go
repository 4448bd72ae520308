package registration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	registrationv1 "k8s.io/api/admissionregistration/v1"
)

// test/server has an API server evaluate these conditions.

func TestTheConditionThatSomeRuleMayMatch(t *testing.T) {
	const (
		namespace = `request.?namespace.orValue("")`
		selector  = `kinds: [Pod], objectSelector: {matchLabels: {app: web}, matchExpressions: [{key: skip, operator: DoesNotExist}]}`
	)
	tests := map[string]struct {
		matches        []string
		filterByLabels bool
		wantTerms      []string
	}{
		"there is none if no rule has a filter": {matches: []string{"kinds: [Pod]"}},
		"namespaces by name": {
			matches:   []string{"kinds: [Pod, ConfigMap], namespaces: [shop, bank]"},
			wantTerms: []string{`(request.kind.kind in ["ConfigMap", "Pod"] && ` + namespace + ` in ["bank", "shop"])`},
		},
		"namespaces by pattern, less those excluded": {
			matches:   []string{`kinds: [Pod], namespaces: ["team-*"], excludeNamespaces: [team-a]`},
			wantTerms: []string{`(request.kind.kind in ["Pod"] && ` + namespace + `.matches("^(team-.*)$") && !(` + namespace + ` in ["team-a"]))`},
		},
		"a kind that one rule matches everywhere is always sent": {
			matches:   []string{"kinds: [Pod, ConfigMap], namespaces: [shop]", "kinds: [Pod]"},
			wantTerms: []string{`(request.kind.kind in ["ConfigMap"] && ` + namespace + ` in ["shop"])`, `request.kind.kind in ["Pod"]`},
		},
		"so is a kind that is in no namespace": {
			matches:   []string{"kinds: [Pod, Node], excludeNamespaces: [shop]"},
			wantTerms: []string{`(request.kind.kind in ["Pod"] && !(` + namespace + ` in ["shop"]))`, `request.kind.kind in ["Node"]`},
		},
		"labels count for nothing by default": {matches: []string{selector}},
		"labels, if they are allowed": {
			matches: []string{selector}, filterByLabels: true,
			wantTerms: []string{`(request.kind.kind in ["Pod"] && object.?metadata.?labels[?"app"].orValue("(none)") in ["web"] && ` +
				`!object.?metadata.?labels[?"skip"].hasValue())`},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got := someRuleMayMatch(matching(t, test.matches...), test.filterByLabels)
			if diff := cmp.Diff(strings.Join(test.wantTerms, termSeparator), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestAConditionThatIsTooLongIsLeftOut(t *testing.T) {
	for count, want := range map[int]bool{10: true, 1000: false} {
		var namespaces []string
		for i := range count {
			namespaces = append(namespaces, fmt.Sprint("team-", i))
		}
		derived := conditions(matching(t, "kinds: [Pod], namespaces: ["+strings.Join(namespaces, ", ")+"]"), false)
		got := slices.ContainsFunc(derived, func(c registrationv1.MatchCondition) bool { return c.Name == mayMatchCondition })
		if got != want {
			t.Errorf("with %d namespaces, the condition is there: %t", count, got)
		}
	}
}
