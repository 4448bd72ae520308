package registration

import (
	"fmt"
	"strings"
	"testing"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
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
		"a kind within a wildcard":           {[]string{"kinds: [example.com/Gadget]"}, "kinds: [example.com/Widget]", covered},
		"another kind":                       {[]string{"kinds: [Pod]"}, "kinds: [Pod, ConfigMap]", "does not send every CREATE of a ConfigMap"},
		"another operation":                  {[]string{"kinds: [Pod], operations: [CREATE]"}, "kinds: [Pod]", "does not send every UPDATE of a Pod"},
		"another namespace":                  {[]string{"kinds: [Pod], namespaces: [shop]"}, "kinds: [Pod], namespaces: [bank]", "does not send every CREATE of a Pod"},
		"the namespace of another kind":      {[]string{"kinds: [Pod], namespaces: [shop]", "kinds: [ConfigMap], namespaces: [bank]"}, "kinds: [Pod], namespaces: [bank]", "does not send every CREATE of a Pod"},
		"every namespace, where one is sent": {[]string{"kinds: [Pod], namespaces: [shop]"}, "kinds: [Pod]", "does not send every CREATE of a Pod"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			registered := matching(t, test.registeredFor...)
			webhook := registrationv1.MutatingWebhook{
				Name: "hook", Rules: webhookRules(registered, someResources), MatchConditions: conditions(registered, false),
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
