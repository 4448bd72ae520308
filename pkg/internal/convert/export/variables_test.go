package export

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

const (
	required = "variables: [{name: s, lookup: {kind: ConfigMap, name: a}}], "
	optional = "variables: [{name: s, lookup: {kind: ConfigMap, name: a, optional: true}}], "
	denies   = "onError: Deny, "
)

// annotates returns a step that writes an annotation with the result of an expression.
func annotates(action, key, source string) string {
	return fmt.Sprintf("{%s: {metadata: {annotations: {%s: {$cel: %q}}}}}", action, key, source)
}

func steps(each ...string) string { return "steps: [" + strings.Join(each, ", ") + "]" }

func onPodWhen(condition string) string {
	return fmt.Sprintf("match: {kinds: [Pod], when: %q}, ", condition)
}

func TestFeaturesThatAreRefused(t *testing.T) {
	const atValue = "spec.steps[0].set.metadata.annotations.a.$cel"
	sets := func(source string) string { return steps(annotates("set", "a", source)) }
	for _, test := range []struct{ spec, field, reason string }{
		{`match: {kinds: [Pod, "apps/*"]}, ` + setsLabel, "spec.match.kinds[1]", "wildcard"},
		{`match: {kinds: ["*"]}, ` + setsLabel, "spec.match.kinds[0]", "wildcard"},
		{"match: {kinds: [Workloads], excludeKinds: [Job]}, " + setsLabel, "spec.match.excludeKinds", "that are named"},
		{"match: {kinds: [Pod], subresources: [binding]}, " + setsLabel, "spec.match.subresources", "subresource"},
		{onWidget + `podTemplatePath: "spec.groups[*].template", ` + setsLabel, "spec.podTemplatePath", "in a list"},
		{onPod + denies + "message: Ask us, " + setsLabel, "spec.message", "no place for a message"},
		{onPod + sets("images.resolve(pod.spec.containers[0].image)"), atValue, "cannot ask a registry"},
		{onPod + sets("images.labels('a').b"), atValue, "cannot ask a registry"},
		{onPod + `variables: [{name: v, expression: "images.annotations('a')"}], ` + sets("variables.v.b"), "spec.variables[0].expression", "cannot ask a registry"},

		{onPod + "variables: [{name: s, lookup: {kind: Secret, name: a}}], " + setsLabel, "spec.variables[0].lookup.kind", "only a ConfigMap"},
		{onPod + "variables: [{name: s, lookup: {kind: ConfigMap, name: {$cel: request.name}}}], " + setsLabel, "spec.variables[0].lookup.name", "cannot be computed"},
		{onPod + "variables: [{name: s, lookup: {kind: ConfigMap, name: a}}, {name: t, lookup: {kind: ConfigMap, name: b}}], " + setsLabel, "spec.variables[1].lookup", "only one lookup"},
		{"match: {kinds: [Namespace]}, " + required + sets("variables.s.data.a"), "spec.variables[0].lookup", "name a namespace"},
		{onWidget + required + sets("variables.s.data.a"), "spec.variables[0].lookup", "--crd"},
		{onPod + sets("pod.spec.containers.map(c, images.mirror(c.image, c.name)).join()"), atValue, "without a loop's variable"},
		{onPod + required + sets("['a'].map(params, variables.s.data[params])[0]"), atValue, "cannot be called params"},

		{onPod + `variables: [{name: v, expression: "sha256('a')"}], ` + sets("variables.v"), "spec.variables[0].expression", "has no sha256"},
		{onPod + `variables: [{name: v, expression: "'a'"}], ` + sets("string(dyn(variables).v)"), atValue, "only as variables.NAME"},
		{onPod + `variables: [{name: v, expression: "'a'"}], ` + sets("string(has(variables.v))"), atValue, "only as variables.NAME"},
		{onPod + `variables: [{name: v, expression: "object.metadata.annotations.a"}], ` + sets("variables.v + 'x'"), "spec.steps[0]", "until it settles"},
		{
			onPod + `variables: [{name: v, expression: "has(pod.metadata.labels)"}, {name: w, expression: "variables.v ? 'a' : 'b'"}], ` +
				steps("{set: {metadata: {labels: {a: b}}}}", annotates("default", "a", "variables.w")),
			"spec.steps[1]", "variables.v would see that change",
		},
		{
			`match: {kinds: [Job, Pod]}, variables: [{name: v, expression: object.metadata.name}], steps: [{target: Containers, set: {workingDir: {$cel: variables.v}}}]`,
			"spec.steps[0]", "object.metadata.name of a Job",
		},
		{
			onPod + `variables: [{name: v, expression: "pod.spec.containers[0].image"}], steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, variables.v)"}}}]`,
			"spec.steps[0]", "until it settles",
		},
	} {
		t.Run(test.reason, func(t *testing.T) {
			result := mustExport(t, ruletest.Compile(t, test.spec))
			if len(result.Refused) != 1 || len(result.YAML) > 0 {
				t.Fatalf("got the problems %v and %d bytes of policies, want one problem", result.Refused, len(result.YAML))
			}
			if p := result.Refused[0]; p.Path != test.field || !strings.Contains(p.Message, test.reason) {
				t.Errorf("got %v, want %s: ...%s...", p, test.field, test.reason)
			}
		})
	}
}

func TestPodsThatAPolicyCannotReachAreRefused(t *testing.T) {
	ephemeral := &v1alpha1.ContainerFilter{Types: []v1alpha1.ContainerType{v1alpha1.ContainerApp, v1alpha1.ContainerEphemeral}}
	for want, spec := range map[string]v1alpha1.MutationSpec{
		"/spec/steps/1/containers/types": {Steps: []v1alpha1.Step{{}, {Containers: ephemeral}}},
		"/spec/podTemplatePath":          {PodTemplatePath: "spec.groups[*].template"},
		"":                               {PodTemplatePath: "spec.pod"},
	} {
		if at, _ := unsupportedField(spec); at.String() != want {
			t.Errorf("got %q, want %q", at, want)
		}
	}
}

func TestARuleExportsOnlyIfItDoesNothingWithoutItsConfigMap(t *testing.T) {
	const (
		exports   = ""
		edits     = "may make edits without it"
		mayDeny   = "may then fail"
		mustDeny  = "also denying writes"
		setsOther = "{set: {metadata: {labels: {a: b}}}}"
	)
	setsValue := annotates("set", "a", "variables.s.data.a")
	defaultsValue := annotates("default", "a", "variables.s.data.a")
	defaultsIfThere := annotates("default", "a", "variables.s.?data.?a")
	for spec, want := range map[string]string{
		onPod + required + steps(setsValue):                exports,
		onPod + required + steps(defaultsValue):            exports,
		onPod + required + steps(setsValue, setsOther):     exports,
		onPod + required + steps(defaultsValue, setsOther): edits,
		onPod + required + "steps: [{target: Containers, default: {env: [{name: A, value: {$cel: variables.s.data.a}}]}}]":                   exports,
		onPod + required + "steps: [{target: Containers, default: {tty: true, workingDir: {$cel: variables.s.data.a}}}]":                     edits,
		onPod + required + steps("{target: Containers, containers: {names: [a]}, set: {workingDir: {$cel: variables.s.data.a}}}", setsOther): edits,
		onPod + required + steps(annotates("set", "a", "request.dryRun ? 'a' : variables.s.data.a")):                                         edits,
		onPod + required + steps(annotates("set", "a", "pod.spec.?volumes.orValue([]).map(v, variables.s.data[v.name]).join()")):             edits,
		onPod + required + steps(annotates("set", "a", "object.metadata.?labels.?a.orValue(variables.s.data.a)")):                            edits,
		onPodWhen("request.dryRun && variables.s.data.a == 'b'") + required + setsLabel:                                                      exports,
		onPodWhen("request.dryRun || variables.s.data.a == 'b'") + required + setsLabel:                                                      edits,
		onPodWhen("!(request.dryRun && variables.s.data.a == 'b')") + required + setsLabel:                                                   edits,
		onPodWhen("variables.s != null") + required + steps(defaultsValue, setsOther):                                                        exports,

		onPod + optional + steps(setsValue):                                                 exports,
		onPod + optional + steps(defaultsIfThere):                                           exports,
		onPod + optional + steps(annotates("set", "a", "variables.s.?data.?a.orValue('')")): edits,
		onPodWhen("variables.s == null") + optional + setsLabel:                             edits,
		onPodWhen("variables.s.?data.?a.orValue('') == 'on'") + optional + setsLabel:        exports,
		onPodWhen("variables.s.?data.?a.orValue('') != 'off'") + optional + setsLabel:       edits,

		onPod + denies + required + steps(setsValue):                                                         mustDeny,
		onPod + denies + optional + steps(setsValue):                                                         mayDeny,
		onPod + denies + optional + steps(defaultsIfThere):                                                   exports,
		onPodWhen("variables.s != null && variables.s.data.a == 'b'") + denies + optional + steps(setsValue): exports,
		onPodWhen("variables.s.data.a == 'b'") + denies + optional + setsLabel:                               mayDeny,
	} {
		result := mustExport(t, ruletest.Compile(t, spec))
		if got := fmt.Sprint(result.Refused); (want == exports) != (len(result.Refused) == 0) || !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %q", spec, got, want)
		}
	}
}

func TestEachConfigMapHasAPolicyOfItsOwn(t *testing.T) {
	elsewhere := strings.Replace(required, "name: a", "namespace: b, name: a", 1)
	reads := func(key string) string { return steps(annotates("set", key, "variables.s.data.a")) }
	result := mustExport(t, ruletest.Compile(t,
		onPod+required+reads("a"), onPod+elsewhere+reads("b"), onPod+required+setsLabel, onPod+required+reads("d"), onPod+elsewhere+reads("a"),
	))
	var got []string
	names := map[string]bool{}
	for _, p := range decode(t, result) {
		names[p.Name] = true
		got = append(got, fmt.Sprint(p.Annotations[rulesAnnotation], " ", p.Spec.ParamKind != nil))
	}
	if want := "[c false a,d true b true]"; fmt.Sprint(got) != want || len(names) != len(got) {
		t.Errorf("got the policies %v named %v, want %s", got, names, want)
	}
	if len(result.Refused) != 1 || !strings.Contains(result.Refused[0].Message, "do not read the same ConfigMap") {
		t.Errorf("got the problems %v", result.Refused)
	}
}

func TestRuleStaysWithAnEarlierWildcardThatTouchesItsFields(t *testing.T) {
	for first, want := range map[string]int{
		`match: {kinds: ["*"]}, ` + setsLabel:                          2,
		`match: {kinds: ["*"], excludeKinds: [Pod]}, ` + setsLabel:     1,
		"match: {kinds: [Pod], subresources: [binding]}, " + setsLabel: 1,
	} {
		if result := mustExport(t, ruletest.Compile(t, first, onPod+setsLabel)); len(result.Refused) != want {
			t.Errorf("%s: got %v, want %d problems", first, result.Refused, want)
		}
	}
}
