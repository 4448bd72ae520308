package chart

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	appsv1 "k8s.io/api/apps/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

func clusterRulesAndArgs(t *testing.T, values string) ([]rbacv1.PolicyRule, []string) {
	t.Helper()
	objects := render(t, "kubegraft", values)
	var role rbacv1.ClusterRole
	testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects["ClusterRole/kubegraft"].Object, &role))
	var deployment appsv1.Deployment
	testenv.Must(t, runtime.DefaultUnstructuredConverter.FromUnstructured(objects["Deployment/kubegraft"].Object, &deployment))
	return role.Rules, deployment.Spec.Template.Spec.Containers[0].Args
}

func TestALookupKindIsGrantedAndAllowedAndNothingElseIs(t *testing.T) {
	defaultRules, defaultArgs := clusterRulesAndArgs(t, "{}")
	for _, c := range []struct{ entry, kind, group, resource string }{
		{entry: "ConfigMap", resource: "configmaps"},
		{entry: "Endpoints", resource: "endpoints"},
		{entry: "Event", resource: "events"},
		{entry: "events.k8s.io/Event", group: "events.k8s.io", resource: "events"},
		{entry: "Ingress", group: "networking.k8s.io", resource: "ingresses"},
		{entry: "apps/Deployment", group: "apps", resource: "deployments"},
		{entry: "serving.knative.dev/Service", group: "serving.knative.dev", resource: "services"},
		{entry: "example.com/Policy", group: "example.com", resource: "policies"},
		{entry: "example.com/Gateway", group: "example.com", resource: "gateways"},
		{entry: "example.com/Class", group: "example.com", resource: "classes"},
		{entry: "{kind: example.com/Person, resource: people}", kind: "example.com/Person", group: "example.com", resource: "people"},
	} {
		if c.kind == "" {
			c.kind = c.entry
		}
		rules, args := clusterRulesAndArgs(t, "lookups: {kinds: ["+c.entry+"]}")
		granted := rbacv1.PolicyRule{APIGroups: []string{c.group}, Resources: []string{c.resource}, Verbs: []string{"get", "list", "watch"}}
		if diff := cmp.Diff(append(slices.Clone(defaultRules), granted), rules); diff != "" {
			t.Errorf("%s: the ClusterRole (-want +got):\n%s", c.entry, diff)
		}
		if diff := cmp.Diff(append(slices.Clone(defaultArgs), "--lookup-kind="+c.kind), args); diff != "" {
			t.Errorf("%s: the arguments (-want +got):\n%s", c.entry, diff)
		}
	}
}

func TestBadLookupKindsAreRefused(t *testing.T) {
	for entries, want := range map[string]string{
		"Configmap":                              "not a built-in kind",
		"Workloads":                              "not a built-in kind",
		"apps/Pod":                               "not a built-in kind",
		"networking.k8s.io/Pod":                  "not a built-in kind",
		"'*'":                                    "pattern",
		"example.com/*":                          "pattern",
		"example.com/v1/Team":                    "pattern",
		"{kind: example.com/Team}":               "resource",
		"{kind: example.com/A, resource: '*'}":   "pattern",
		"{kind: ConfigMap, resource: secrets}":   `but it is "configmaps"`,
		"a.io/B, {kind: a.io/B, resource: bees}": "twice",
	} {
		_, err := helm(t, "lookups: {kinds: ["+entries+"]}", "template", "kubegraft")
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", entries, err, want)
		}
	}
}

func TestARuleInTheValuesMayHaveVariablesAndAMessage(t *testing.T) {
	render(t, "kubegraft", `rules: {a: {match: {kinds: [Pod]}, onError: Deny, message: text,
  variables: [{name: v, expression: "1"}], steps: [{remove: [spec.hostname]}]}}`)
}

// With --reuse-values, Helm renders the new templates with the old chart's values.yaml.
func TestTheValuesOfAChartWithoutLookupsStillRender(t *testing.T) {
	old := filepath.Join(t.TempDir(), "kubegraft")
	testenv.Must(t, os.CopyFS(old, os.DirFS(chart)))
	text, err := os.ReadFile(filepath.Join(old, "values.yaml"))
	testenv.Must(t, err)
	before, lookups, _ := strings.Cut(string(text), "\nlookups:\n")
	_, after, _ := strings.Cut(lookups, "\n\n")
	testenv.WriteFile(t, filepath.Join(old, "values.yaml"), before+after)
	for _, tool := range []string{"helm", "helm3"} {
		out, err := exec.CommandContext(t.Context(), testenv.Tool(t, tool), "template", "kubegraft", old).CombinedOutput()
		if err != nil || strings.Contains(string(out), "--lookup-kind") {
			t.Errorf("%s: %v\n%s", tool, err, out)
		}
	}
}
