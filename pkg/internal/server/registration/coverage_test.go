package registration

import (
	"fmt"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
)

func TestWhatARegistrationForOtherRulesCovers(t *testing.T) {
	const covered = "<nil>"
	tests := map[string]struct {
		registeredFor []string
		match         string
		want          string
	}{
		"the same rule":                      {[]string{"kinds: [Pod], namespaces: [shop]"}, "kinds: [Pod], namespaces: [shop]", covered},
		"a narrower one":                     {[]string{"kinds: [Pod]"}, "kinds: [Pod], namespaces: [shop], operations: [CREATE]", covered},
		"a kind that is always sent":         {[]string{"kinds: [Pod]", "kinds: [ConfigMap], namespaces: [shop]"}, "kinds: [Pod], namespaces: [bank]", covered},
		"a kind that the cluster lacks":      {[]string{"kinds: [Pod]"}, "kinds: [example.com/Absent]", covered},
		"a kind within a wildcard":           {[]string{"kinds: [example.com/Gadget, example.com/Widget]"}, "kinds: [example.com/Widget]", covered},
		"the same operation":                 {[]string{"kinds: [Pod], operations: [CREATE]"}, "kinds: [Pod], operations: [CREATE], namespaces: [shop]", covered},
		"the same operation and namespace":   {[]string{"kinds: [Pod], operations: [CREATE], excludeNamespaces: [shop]"}, "kinds: [Pod], operations: [CREATE], excludeNamespaces: [shop]", covered},
		"operations that add up":             {[]string{"kinds: [Pod], operations: [CREATE]", "kinds: [Pod], operations: [UPDATE]"}, "kinds: [Pod]", covered},
		"another kind within a wildcard":     {[]string{"kinds: [example.com/Gadget]"}, "kinds: [example.com/Widget]", "does not send every CREATE of a example.com/Widget"},
		"a kind that is only retained":       {[]string{"kinds: [Pod]"}, "kinds: [Deployment]", "does not send every CREATE of a Deployment"},
		"a retained kind of the same name":   {[]string{"kinds: [Pod]"}, "kinds: [example.com/Pod]", "does not send every CREATE of a example.com/Pod"},
		"another kind":                       {[]string{"kinds: [Pod]"}, "kinds: [Pod, ConfigMap]", "does not send every CREATE of a ConfigMap"},
		"another operation":                  {[]string{"kinds: [Pod], operations: [CREATE]"}, "kinds: [Pod]", "does not send every UPDATE of a Pod"},
		"another namespace":                  {[]string{"kinds: [Pod], namespaces: [shop]"}, "kinds: [Pod], namespaces: [bank]", "does not send every CREATE of a Pod"},
		"the namespace of another kind":      {[]string{"kinds: [Pod], namespaces: [shop]", "kinds: [ConfigMap], namespaces: [bank]"}, "kinds: [Pod], namespaces: [bank]", "does not send every CREATE of a Pod"},
		"every namespace, where one is sent": {[]string{"kinds: [Pod], namespaces: [shop]"}, "kinds: [Pod]", "does not send every CREATE of a Pod"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			registered := matching(t, test.registeredFor...)
			known := resourcesFor(test.registeredFor...)
			retained := resourcesToRetain(registered, known).Union(parseRetained("deployments.apps\npods.example.com"))
			webhook := registrationv1.MutatingWebhook{
				Name: "hook", Rules: webhookRules(retained, known), MatchConditions: conditions(registered, retained, false),
			}
			coverage := &Coverage{
				set: matching(t, test.match), resources: someResources, trusting: sets.New("hook"),
				stored: &registrationv1.MutatingWebhookConfiguration{Webhooks: []registrationv1.MutatingWebhook{webhook}},
			}
			if got := fmt.Sprint(coverage.Check(coverage.set.Rules()[0])); !strings.Contains(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
			if got := coverage.Complete(); got != (test.want == covered) {
				t.Errorf("complete is %t", got)
			}
		})
	}
}

// During an upgrade, the leader may still be a replica of the earlier release.
func TestAConditionThatListsKindsWithoutTheirGroups(t *testing.T) {
	stored := []registrationv1.MatchCondition{{
		Name: earlierCondition,
		Expression: `(request.kind.kind in ["ConfigMap"] && request.?namespace.orValue("") in ["shop"]) ||
request.kind.kind in ["Deployment", "Pod"]`,
	}}
	for match, want := range map[string]bool{
		"kinds: [Deployment]":                    true,
		"kinds: [ConfigMap], namespaces: [shop]": true,
		"kinds: [ConfigMap], namespaces: [bank]": false,
		"kinds: [Secret]":                        false,
	} {
		r := matching(t, match).Rules()[0]
		if got := letsThrough(stored, r.Kinds[0], v1alpha1.OperationCreate, filterOf(r, r.Kinds[0], false)); got != want {
			t.Errorf("%s: let through is %t", match, got)
		}
	}
}
