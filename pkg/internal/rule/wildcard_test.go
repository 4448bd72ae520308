package rule_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

const setsALabel = "{set: {metadata: {labels: {a: b}}}}"

func TestWhatWildcardsStandFor(t *testing.T) {
	kinds := []string{
		"ConfigMap", "Event", "Node", "Deployment.apps", "ControllerRevision.apps", "Job.batch", "Widget.example.com",
		"Lease.coordination.k8s.io", "TokenReview.authentication.k8s.io", "Mutation.kubegraft.io",
	}
	for match, want := range map[string]string{
		`kinds: ["*"]`:                                                "ConfigMap Deployment ControllerRevision Job Widget",
		`kinds: [core/*, example.com/*]`:                              "ConfigMap Widget",
		`kinds: [apps/*, apps/*]`:                                     "Deployment ControllerRevision",
		`kinds: [core/*, Lease, Node]`:                                "ConfigMap Node Lease",
		`kinds: ["*"], excludeKinds: [Workloads, Event]`:              "ConfigMap ControllerRevision Widget",
		`kinds: ["*"], excludeKinds: [core/*, example.com/Widget]`:    "Deployment ControllerRevision Job",
		`kinds: ["*", Deployment], excludeKinds: [apps/*]`:            "ConfigMap Deployment Job Widget",
		`kinds: [Workloads], excludeKinds: [Job]`:                     "Deployment",
		`kinds: [Workloads, example.com/*], excludeKinds: [apps/*]`:   "Job Widget",
		`kinds: [apps/*, Deployment, Job], excludeKinds: [Workloads]`: "Deployment ControllerRevision Job",
	} {
		set := ruletest.Compile(t, "match: {"+match+"}, steps: ["+setsALabel+"]")
		var got []string
		for _, name := range kinds {
			gk := schema.ParseGroupKind(name)
			hasPlan := set.Rules()[0].Plan(gk, "v1") != nil
			candidates := set.Candidates(gk, "shop", nil)
			if set.Covers(gk) != hasPlan || (len(candidates) == 1) != hasPlan {
				t.Errorf("%s: %s has a plan: %t, is covered: %t, and has %d candidates", match, name, hasPlan, set.Covers(gk), len(candidates))
			}
			if hasPlan {
				got = append(got, gk.Kind)
			}
		}
		if diff := cmp.Diff(strings.Fields(want), got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", match, diff)
		}
	}
}

func TestRulesWithAndWithoutWildcardsRunInOneOrder(t *testing.T) {
	var specs []string
	for _, match := range []string{`["*"]`, "[Pod]", "[core/*, Pod]", "[apps/*]", `["*"], namespaces: [bank]`, "[Pod], namespaces: [shop]"} {
		specs = append(specs, "match: {kinds: "+match+"}, steps: ["+setsALabel+"]")
	}
	var got []string
	for _, r := range ruletest.Compile(t, specs...).Candidates(kubeschema.PodKind, "shop", nil) {
		got = append(got, r.Name)
	}
	if want := []string{"a", "b", "c", "f"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestWhatARuleWithAWildcardMayHave(t *testing.T) {
	const loads = ""
	for _, test := range []struct{ match, step, want string }{
		{`kinds: ["*"]`, `{default: {metadata: {annotations: {a: b}, labels: {$cel: "{'a': 'b'}"}}}}`, loads},
		{`kinds: ["*"]`, `{remove: [metadata.labels.a, metadata.annotations]}`, loads},
		{`kinds: ["*"], when: "object.?spec.?replicas.orValue(0) > 1"`, `{set: {metadata: {labels: {a: {$cel: object.kind}}}}}`, loads},
		{`kinds: ["*"], when: "object.metadata.nmae == 'a'"`, setsALabel, `did you mean "name"?`},
		{`kinds: ["*"], when: "has(pod.spec)"`, setsALabel, "pod"},
		{`kinds: ["*", Pod], when: "has(object.spec.replicas)"`, setsALabel, "(for Pod)"},
		{`kinds: ["*", Pod], when: "has(pod.spec)"`, setsALabel, "(for *)"},
		{`kinds: ["*"]`, `{set: {metadata: {labels: {"a b": c}}}}`, "a b"},
		{`kinds: ["*"]`, `{set: {spec: {paused: true}}}`, "steps[0].set.spec: a rule with a wildcard in match.kinds may write only"},
		{`kinds: [apps/*, Deployment]`, `{default: {metadata: {finalizers: [a.io/b]}}}`, "to write metadata.finalizers, name the kinds"},
		{`kinds: ["*"]`, `{set: {metadata: {$cel: "{'name': 'a'}"}}}`, "move $cel below labels or annotations"},
		{`kinds: ["*"]`, `{set: {$cel: object}}`, "move $cel below labels or annotations"},
		{`kinds: ["*"]`, `{set: [a]}`, "steps[0].set"},
		{`kinds: ["*"]`, `{set: {metadata: a}}`, "steps[0].set.metadata"},
		{`kinds: ["*"]`, `{remove: [metadata]}`, "to remove metadata, name the kinds"},
		{`kinds: ["*"]`, `{remove: ["metadata[*].labels"]}`, "not a list"},
		{`kinds: ["*"]`, `{target: Pod, set: {metadata: {labels: {a: b}}}}`, "for target Pod, name the kinds"},
		{`kinds: ["*"]`, `{each: spec.items, set: {metadata: {labels: {a: b}}}}`, "for each, name the kinds"},
		{`kinds: ["*"], subresources: [status]`, setsALabel, "stands for no subresource"},
		{`kinds: ["*"]}, podTemplatePath: spec.pod, #`, setsALabel, "has no use for this"},

		{`kinds: ["Cluster*"]`, setsALabel, "is no glob"},
		{`kinds: ["*.example.com/*"]`, setsALabel, "is no glob"},
		{`kinds: [v1/*]`, setsALabel, `did you mean "core/*"?`},
		{`kinds: [apps/v1/*]`, setsALabel, `did you mean "apps/*"?`},
		{`kinds: [app/*]`, setsALabel, `did you mean "apps/*"?`},
		{`kinds: [rbac/*]`, setsALabel, `did you mean "rbac.authorization.k8s.io/*"?`},
		{`kinds: [coordination.k8s.io/*]`, setsALabel, "stands for no kind of coordination.k8s.io"},

		{`kinds: ["*"], excludeKinds: [Secrte]`, setsALabel, `excludeKinds[0]: unknown kind "Secrte"; did you mean "Secret"?`},
		{`kinds: ["*"], excludeKinds: ["*"]`, setsALabel, "would exclude every kind"},
		{`kinds: ["*", Pod], excludeKinds: [Pod]`, setsALabel, "Pod is in match.kinds too"},
		{`kinds: [Pod], excludeKinds: [Secret]`, setsALabel, "this excludes nothing"},
		{`kinds: [apps/*], excludeKinds: [batch/*]`, setsALabel, "this excludes nothing"},
		{`kinds: [apps/*], excludeKinds: [apps/*]`, setsALabel, "leaves nothing of apps/*"},
		{`kinds: [Workloads], excludeKinds: [Workloads]`, setsALabel, "leaves nothing of Workloads"},
		{`kinds: [Workloads], excludeKinds: [Job]`, `{target: Pod, set: {spec: {hostname: a}}}`, loads},
	} {
		text := fmt.Sprintf("{apiVersion: kubegraft.io/v1alpha1, kind: Mutation, metadata: {name: a}, spec: {match: {%s},\n steps: [%s]}}", test.match, test.step)
		definitions, err := rule.Read("rules.yaml", []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		// A rule in a cluster may lose a custom kind that it does not fit, but never its wildcard.
		for _, definition := range []rule.Definition{definitions[0], definitions[0].Deployed()} {
			_, err := rule.Compile(definition, kubeschema.NewCatalog())
			if (err == nil) != (test.want == loads) || !strings.Contains(fmt.Sprint(err), test.want) {
				t.Errorf("%s %s: got %v, want %q", test.match, test.step, err, test.want)
			}
		}
	}
}
