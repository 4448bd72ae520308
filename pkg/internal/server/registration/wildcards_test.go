package registration

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// The annotation is a stored format, which a later release must be able to read.
func TestWildcardsAreRetained(t *testing.T) {
	set := matching(t, `kinds: ["*", core/*, apps/*, Deployment]`)
	retained := resourcesToRetain(set, new(Registrar).findResources(t.Context(), set))
	var configuration metav1.ObjectMeta
	setRetained(&configuration, retained)
	const want = "*\n*.*\n*.apps\ndeployments.apps\n"
	if diff := cmp.Diff(want, configuration.Annotations[retainedAnnotation]); diff != "" {
		t.Errorf("the annotation (-want +got):\n%s", diff)
	}
	if got := parseRetained(want); !got.Equal(retained) {
		t.Errorf("read back %v, want %v", got, retained)
	}
}

func TestWhatARegistrationCoversOfAWildcard(t *testing.T) {
	const (
		covered = "<nil>"
		narrow  = `kinds: [apps/*], excludeKinds: [ReplicaSet], namespaces: [shop], operations: [CREATE]`
	)
	tests := map[string]struct{ registeredFor, match, want string }{
		"the same rule":             {narrow, narrow, covered},
		"a narrower one":            {`kinds: ["*"]`, narrow, covered},
		"a kind named beside it":    {`kinds: ["*", Lease]`, `kinds: ["*", Lease]`, covered},
		"one that is only retained": {`kinds: [Pod]`, `kinds: [batch/*]`, `does not send every CREATE that the rule's wildcard "batch/*" matches`},
		"another group":             {`kinds: [apps/*]`, `kinds: [batch/*]`, "does not send every CREATE"},
		"every group":               {`kinds: [apps/*]`, `kinds: ["*"]`, `does not send every CREATE that the rule's wildcard "*" matches`},
		"fewer exclusions":          {`kinds: ["*"], excludeKinds: [Secret]`, `kinds: ["*"]`, "does not send every CREATE"},
		"another operation":         {`kinds: ["*"], operations: [CREATE]`, `kinds: ["*"]`, "does not send every UPDATE"},
		"another namespace":         {`kinds: ["*"], namespaces: [shop]`, `kinds: ["*"], namespaces: [bank]`, "does not send every CREATE"},
		"a kind that must be named": {`kinds: ["*"]`, `kinds: [Lease]`, "does not send every CREATE of a Lease"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			registered, set := matching(t, test.registeredFor), matching(t, test.match)
			known := new(Registrar).findResources(t.Context(), registered)
			retained := resourcesToRetain(registered, known).Union(parseRetained("*.batch"))
			webhook := registrationv1.MutatingWebhook{
				Name: "hook", Rules: webhookRules(retained, known),
				MatchConditions: slices.Concat(wildcardLimits(retained, "kubegraft"), conditions(registered, retained, false)),
			}
			coverage := &Coverage{
				set: set, resources: new(Registrar).findResources(t.Context(), set), trusting: sets.New("hook"),
				stored: &registrationv1.MutatingWebhookConfiguration{Webhooks: []registrationv1.MutatingWebhook{webhook}},
			}
			if got := fmt.Sprint(coverage.Check(set.Rules()[0])); !strings.Contains(got, test.want) {
				t.Errorf("got %s, want %s", got, test.want)
			}
		})
	}
}

func TestOtherRulesDoNotCostAWildcardItsNamespaces(t *testing.T) {
	set := matching(t, `kinds: ["*"], namespaces: [shop]`, "kinds: [Pod], namespaces: "+numbered("namespace-", 1000))
	if condition := needsWebhook(set, nil, false); !strings.Contains(condition, `"shop"`) || strings.Contains(condition, "namespace-") {
		t.Errorf("want the namespaces of the wildcard alone in %s", condition)
	}
}
