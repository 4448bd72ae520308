package rule_test

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

func planOf(t *testing.T, spec string) *rule.Plan {
	t.Helper()
	r := ruletest.Compile(t, spec).Rules()[0]
	return r.Plans(r.Kinds[0].GroupKind)[0]
}

func texts(reads rule.Reads) []string {
	var list []string
	for _, read := range reads {
		list = append(list, read.Variable+": "+read.Path.String())
	}
	slices.Sort(list)
	return list
}

func TestReads(t *testing.T) {
	plan := planOf(t, `
  match: {
    kinds: [Deployment], objectSelector: {matchLabels: {app: web}}, namespaceSelector: {matchLabels: {team: a}},
    when: "pod.spec.?nodeName.hasValue() && request.operation == 'CREATE'"},
  steps: [{
    target: Containers, containers: {images: [nginx]}, each: "ports[name=web]", when: "has(self.hostPort)",
    set: {containerPort: {$cel: "oldObject.spec.template.spec.containers[0].ports[0].containerPort"}}}]`)

	wantOfMatch := []string{
		"namespaceObject: metadata.labels.team",
		"object: metadata.labels.app",
		"object: spec.template.spec.nodeName",
		"request: operation",
	}
	if diff := cmp.Diff(wantOfMatch, texts(plan.MatchReads)); diff != "" {
		t.Errorf("match (-want +got):\n%s", diff)
	}
	wantOfStep := []string{
		"object: spec.template.spec.containers[*].image",
		"object: spec.template.spec.containers[*].ports[name=web].hostPort",
		"object: spec.template.spec.containers[*].ports[name=web].name",
		"oldObject: spec.template.spec.containers[*].ports[*].containerPort",
	}
	if diff := cmp.Diff(wantOfStep, texts(plan.Steps[0].Reads)); diff != "" {
		t.Errorf("step (-want +got):\n%s", diff)
	}
}

func TestReadsThroughLoops(t *testing.T) {
	for when, want := range map[string][]string{
		"pod.spec.containers.all(c, c.name != 'a')":                                          {"spec.containers[*].name"},
		"(pod.spec.containers + pod.spec.?initContainers.orValue([])).exists(c, has(c.tty))": {"spec.containers[*].tty", "spec.initContainers[*].tty"},
		"pod.spec.containers.exists(c, c.env.exists(e, e.name == c.name))":                   {"spec.containers[*].env[*].name", "spec.containers[*].name"},
		"pod.spec.containers.filter(c, has(c.tty))[0].name == 'a'":                           {"spec.containers[*]", "spec.containers[*].tty"},
		"pod.spec.containers.exists(c, true)":                                                {"spec.containers"},
		"pod.spec.containers.all(i, c, c.name != 'a')":                                       {"spec.containers"},
		"pod.spec.?nodeSelector.orValue({'a': 'b'}).a == 'b'":                                {"spec.nodeSelector"},
	} {
		for i := range want {
			want[i] = "object: " + want[i]
		}
		plan := planOf(t, `match: {kinds: [Pod], when: "`+when+`"}, steps: [{remove: [spec.hostname]}]`)
		if diff := cmp.Diff(want, texts(plan.MatchReads)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", when, diff)
		}
	}
}

func TestReadsUser(t *testing.T) {
	for condition, want := range map[string]bool{
		"request.userInfo.username == 'a'":                true,
		"request.?userInfo.hasValue()":                    true,
		"[request].exists(r, r.userInfo.username == 'a')": true,
		"dyn(request)['user' + 'Info'].username == 'a'":   true,
		"request.name == 'userInfo'":                      false,
		"object.metadata.labels.userInfo == request.name": false,
	} {
		set := ruletest.Compile(t, `match: {kinds: [Pod]}, steps: [{when: "`+condition+`", remove: [metadata.labels]}]`)
		if got := set.Rules()[0].ReadsUser(); got != want {
			t.Errorf("%s: got %t, want %t", condition, got, want)
		}
	}
}

func TestWrites(t *testing.T) {
	plan := planOf(t, `match: {kinds: [Pod]}, steps: [
  {target: Containers, default: {env: [{name: A, value: a}], resources: {$cel: "self.resources"}}},
  {remove: [metadata.labels]}]`)

	var got []string
	for _, step := range plan.Steps {
		for write := range step.Writes[0].All() {
			got = append(got, write.At().String()+" "+write.Path().String())
		}
	}
	want := []string{
		"/spec/steps/0/default spec.containers[*]",
		"/spec/steps/0/default/env spec.containers[*].env",
		"/spec/steps/0/default/env/0 spec.containers[*].env[name=A]",
		"/spec/steps/0/default/env/0/name spec.containers[*].env[name=A].name",
		"/spec/steps/0/default/env/0/value spec.containers[*].env[name=A].value",
		"/spec/steps/0/default/resources spec.containers[*].resources",
		"/spec/steps/1/remove/0 metadata.labels",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}

	for _, test := range []struct {
		step int
		keys []string
		want bool
	}{
		{0, []string{"spec"}, true},
		{0, []string{"spec", "containers", "env", "value"}, true},
		{0, []string{"spec", "containers", "env", "valueFrom"}, false},
		{0, []string{"spec", "containers", "resources", "limits", "cpu"}, true},
		{0, []string{"spec", "initContainers"}, false},
		{1, []string{"metadata", "labels", "app"}, true},
		{1, []string{"metadata", "annotations"}, false},
	} {
		if got := plan.Steps[test.step].MayChange(test.keys); got != test.want {
			t.Errorf("step %d may change %v: got %t, want %t", test.step, test.keys, got, test.want)
		}
	}
}
