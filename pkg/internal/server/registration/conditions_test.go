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
		"with no rules, only a record counts": {},
		"kinds have their groups":             {matches: []string{"kinds: [Pod, Job]"}, wantTerms: []string{requestKind + ` in ["/Pod", "batch/Job"]`}},
		"one operation": {
			matches:   []string{"kinds: [Pod], operations: [CREATE]"},
			wantTerms: []string{`(` + requestKind + ` in ["/Pod"] && request.operation == "CREATE")`},
		},
		"namespaces by name": {
			matches:   []string{"kinds: [Pod, ConfigMap], namespaces: [shop, bank]"},
			wantTerms: []string{`(` + requestKind + ` in ["/ConfigMap", "/Pod"] && ` + namespace + ` in ["bank", "shop"])`},
		},
		"namespaces by pattern, less those excluded": {
			matches:   []string{`kinds: [Pod], namespaces: ["team-*"], excludeNamespaces: [team-a]`},
			wantTerms: []string{`(` + requestKind + ` in ["/Pod"] && ` + namespace + `.matches("^(team-.*)$") && !(` + namespace + ` in ["team-a"]))`},
		},
		"a kind that one rule matches everywhere is always sent": {
			matches:   []string{"kinds: [Pod, ConfigMap], namespaces: [shop]", "kinds: [Pod]"},
			wantTerms: []string{requestKind + ` in ["/Pod"]`, `(` + requestKind + ` in ["/ConfigMap"] && ` + namespace + ` in ["shop"])`},
		},
		"so is a kind that is in no namespace": {
			matches:   []string{"kinds: [Pod, Node], excludeNamespaces: [shop]"},
			wantTerms: []string{requestKind + ` in ["/Node"]`, `(` + requestKind + ` in ["/Pod"] && !(` + namespace + ` in ["shop"]))`},
		},
		"labels count for nothing by default": {matches: []string{selector}, wantTerms: []string{requestKind + ` in ["/Pod"]`}},
		"labels, if they are allowed": {
			matches: []string{selector}, filterByLabels: true,
			wantTerms: []string{`(` + requestKind + ` in ["/Pod"] && object.?metadata.?labels[?"app"].orValue("(none)") in ["web"] && ` +
				`!object.?metadata.?labels[?"skip"].hasValue())`},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			got := needsWebhook(matching(t, test.matches...), nil, test.filterByLabels)
			want := slices.Concat(test.wantTerms, []string{hasRecord(recordPaths(nil))})
			if diff := cmp.Diff(strings.Join(want, termSeparator), got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// numbered returns a list in flow style of count names that begin with prefix.
func numbered(prefix string, count int) string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprint(prefix, i))
	}
	return "[" + strings.Join(names, ", ") + "]"
}

func TestAConditionThatIsTooLongLosesItsFilters(t *testing.T) {
	unfiltered := needsWebhook(matching(t, "kinds: [Pod], operations: [CREATE]"), nil, false)
	for count, want := range map[int]bool{10: false, 1000: true} {
		got := needsWebhook(matching(t, "kinds: [Pod], operations: [CREATE], namespaces: "+numbered("team-", count)), nil, false)
		if (got == unfiltered) != want {
			t.Errorf("with %d namespaces, the condition is %s", count, got)
		}
	}
}

func TestAConditionThatIsStillTooLongIsLeftOut(t *testing.T) {
	var matches []string
	for i := range 10 {
		matches = append(matches, "kinds: "+numbered(fmt.Sprintf("group-%d.example.com/Kind", i), 30))
	}
	derived := conditions(matching(t, matches...), nil, false)
	if slices.ContainsFunc(derived, func(c registrationv1.MatchCondition) bool { return c.Name == mayMatchCondition }) {
		t.Error("the condition is there")
	}
}
