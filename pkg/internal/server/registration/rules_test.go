package registration

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

// matching returns a rule for each match, which is the inside of a map in flow style.
func matching(t *testing.T, matches ...string) *rule.Set {
	t.Helper()
	var specs []string
	for _, match := range matches {
		specs = append(specs, "match: {"+match+"}, steps: [{set: {metadata: {labels: {a: b}}}}]")
	}
	return ruletest.Compile(t, specs...)
}

// someResources is a cluster in which the API of Gadgets is down, and which has no kind Absent.
var someResources = resources{
	names: map[kubeschema.GroupKind]string{
		{Kind: "ConfigMap"}:                    "configmaps",
		{Kind: "Pod"}:                          "pods",
		{Group: "apps", Kind: "Deployment"}:    "deployments",
		{Group: "example.com", Kind: "Pod"}:    "pods",
		{Group: "example.com", Kind: "Anvil"}:  "anvils",
		{Group: "example.com", Kind: "Widget"}: "widgets",
	},
	unavailable: map[kubeschema.GroupKind]error{{Group: "example.com", Kind: "Gadget"}: errors.New("down")},
}

// resourcesFor returns someResources as findResources would, which asks only about the kinds of rules.
func resourcesFor(matches ...string) resources {
	known := someResources
	if !strings.Contains(strings.Join(matches, " "), "example.com/Gadget") {
		known.unavailable = nil
	}
	return known
}

func TestTheWebhookAsksForWhatRulesMatchOrOnceMatched(t *testing.T) {
	tests := map[string]struct {
		matches []string
		// retained is the stored annotation.
		retained string
		// want has "GROUPS RESOURCES OPERATIONS" for each of the webhook's rules.
		want []string
	}{
		"no rules": {},
		"kinds share an entry with the others of their group": {
			matches: []string{"kinds: [Pod, Deployment]", "kinds: [ConfigMap, Pod]"},
			want:    []string{"[] [configmaps pods] [CREATE UPDATE]", "[apps] [deployments] [CREATE UPDATE]"},
		},
		"both operations are asked for, since either can be of an object with a record": {
			matches: []string{"kinds: [Pod], operations: [CREATE]", "kinds: [ConfigMap], operations: [UPDATE]"},
			want:    []string{"[] [configmaps pods] [CREATE UPDATE]"},
		},
		"a retained resource needs neither a rule nor a CRD": {
			matches:  []string{"kinds: [Pod]"},
			retained: "secrets\nthings.gone.example.com\nthings.gone.example.com spec.pod\n",
			want:     []string{"[] [pods secrets] [CREATE UPDATE]", "[gone.example.com] [things] [CREATE UPDATE]"},
		},
		"a line that names no plain resource is passed over": {
			retained: "p*\n*.a*\n*/*\npods.*\npods/exec\n.apps\n\n  jobs.batch  \r\n",
			want:     []string{"[batch] [jobs] [CREATE UPDATE]"},
		},
		"a kind that the cluster lacks is left out": {
			matches: []string{"kinds: [example.com/Absent, example.com/Widget]"},
			want:    []string{"[example.com] [widgets] [CREATE UPDATE]"},
		},
		"an API that is down is asked for whole, with no resource beside the wildcard": {
			matches: []string{"kinds: [example.com/Anvil, example.com/Gadget, example.com/Widget]"},
			want:    []string{"[example.com] [*] [CREATE UPDATE]"},
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			known := resourcesFor(test.matches...)
			retained := resourcesToRetain(matching(t, test.matches...), known).Union(parseRetained(test.retained))
			var got []string
			for _, r := range webhookRules(retained, known) {
				got = append(got, fmt.Sprint(r.APIGroups, r.Resources, r.Operations))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
