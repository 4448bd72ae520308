package export

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/client-go/kubernetes/scheme"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/load"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
)

const (
	onPod     = "match: {kinds: [Pod]}, "
	onWidget  = "match: {kinds: [example.com/Widget]}, "
	setsLabel = "steps: [{set: {metadata: {labels: {a: b}}}}]"
	mirrors   = `steps: [{target: Containers, set: {image: {$cel: "images.mirror(self.image, 'm.example')"}}}]`
)

var defaults = Options{APIVersion: "v1", Name: "kubegraft"}

func mustExport(t *testing.T, set *rule.Set) Result {
	t.Helper()
	result, err := Export(set, defaults)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// decode reads the output strictly, and checks that each policy is followed by its binding.
func decode(t *testing.T, result Result) (policies []*registrationv1.MutatingAdmissionPolicy) {
	t.Helper()
	strict := serializer.NewCodecFactory(scheme.Scheme, serializer.EnableStrict).UniversalDeserializer()
	for pair := range slices.Chunk(strings.Split("\n"+string(result.YAML), "\n---\n")[1:], 2) {
		policy, binding := &registrationv1.MutatingAdmissionPolicy{}, &registrationv1.MutatingAdmissionPolicyBinding{}
		if _, _, err := strict.Decode([]byte(pair[0]), nil, policy); err != nil {
			t.Fatal(err)
		}
		if _, _, err := strict.Decode([]byte(pair[1]), nil, binding); err != nil {
			t.Fatal(err)
		}
		if policy.Name == "" || binding.Spec.PolicyName != policy.Name {
			t.Errorf("policy %q is followed by a binding for %q", policy.Name, binding.Spec.PolicyName)
		}
		policies = append(policies, policy)
	}
	return policies
}

func TestPresetsExportStablyAsV1(t *testing.T) {
	names := load.PresetNames()
	export := func() Result {
		set, err := load.Rules(nil, names, kubeschema.NewCatalog())
		if err != nil {
			t.Fatal(err)
		}
		return mustExport(t, set)
	}
	first := export()
	if first.Refused != nil {
		t.Fatal(first.Refused)
	}
	var exported []string
	for _, policy := range decode(t, first) {
		exported = append(exported, strings.Split(policy.Annotations[rulesAnnotation], ",")...)
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(names)), slices.Compact(slices.Sorted(slices.Values(exported)))); diff != "" {
		t.Errorf("(-presets +exported)\n%s", diff)
	}
	slices.Reverse(names)
	if diff := cmp.Diff(string(first.YAML), string(export().YAML)); diff != "" {
		t.Errorf("a second export differs:\n%.2000s", diff)
	}
}

func TestPolicies(t *testing.T) {
	const feedsItself = `{when: "!has(self.data)", set: {data: {a: b}}}`
	for name, test := range map[string]struct {
		specs []string
		// want has the name, rules, passes and failure policy of each.
		want []string
	}{
		"equal policies are one": {
			[]string{"match: {kinds: [Secret, ServiceAccount]}, " + setsLabel},
			[]string{"kubegraft-secret a 1 Ignore"},
		},
		"rules for one kind share one, in order": {
			[]string{"order: 1, " + onPod + setsLabel, "match: {kinds: [Pod, example.com/Widget]}, steps: [{set: {metadata: {labels: {c: d}}}}]"},
			[]string{"kubegraft-pod b,a 1 Ignore", "kubegraft-widget.example.com b 1 Ignore"},
		},
		"Warn and Deny in different kinds": {
			[]string{onPod + setsLabel, "onError: Deny, " + onWidget + setsLabel},
			[]string{"kubegraft-pod a 1 Ignore", "kubegraft-widget.example.com b 1 Fail"},
		},
		"a step that reads what it writes": {
			[]string{"match: {kinds: [ConfigMap]}, steps: [" + feedsItself + "]"},
			[]string{"kubegraft-configmap a 3 Ignore"},
		},
		"no more passes than the webhook": {
			[]string{"match: {kinds: [ConfigMap]}, steps: [" + strings.Repeat(feedsItself+", ", 4) + "]"},
			[]string{"kubegraft-configmap a 5 Ignore"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, p := range decode(t, mustExport(t, ruletest.Compile(t, test.specs...))) {
				got = append(got, fmt.Sprint(p.Name, " ", p.Annotations[rulesAnnotation], " ", p.Annotations[passesAnnotation], " ", *p.Spec.FailurePolicy))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRefusals(t *testing.T) {
	computes := func(field, expression string) string {
		return fmt.Sprintf("steps: [{set: {%s}}]", fmt.Sprintf(field, fmt.Sprintf("{$cel: %q}", expression)))
	}
	const annotation, inSpec = "metadata: {annotations: {a: %s}}", "spec: {a: %s}"
	for _, test := range []struct{ spec, field, reason string }{
		{"mode: Audit, " + onPod + setsLabel, "spec.mode", "cannot warn"},
		{onPod + mirrors, "spec.steps[0].set.image.$cel", "images.mirror is kubegraft's own"},
		{`match: {kinds: [Pod], when: "images.tag(pod.spec.containers[0].image) == ''"}, ` + setsLabel, "spec.match.when", "images.tag"},
		{"match: {kinds: [Pod, Event]}, " + setsLabel, "spec.match.kinds", "two groups"},
		{"match: {kinds: [MutatingWebhookConfiguration]}, " + setsLabel, "spec.match.kinds", "webhook configuration"},
		{onPod + computes(annotation, "self.metadata.labels.map(k, k).join()"), "spec.steps[0].set.metadata.annotations.a.$cel", "from a map"},
		{onPod + computes(annotation, "dyn(self.metadata.labels).filter(k, true)[0]"), "spec.steps[0].set.metadata.annotations.a.$cel", "may be a map"},
		{onWidget + computes(inSpec, "self.spec.b.transformList(k, v, v.name).size()"), "spec.steps[0].set.spec.a.$cel", "may be a map"},
		{onWidget + computes(inSpec, "self.spec.b"), "spec.steps[0].set.spec.a.$cel", "--crd"},
		{onPod + computes("status: {startTime: %s}", "request.name"), "spec.steps[0].set.status.startTime.$cel", "valid Time"},
		{onWidget + "steps: [{target: Pod, remove: [spec.own]}]", "spec.steps", "guarded on update"},
		{"match: {kinds: [Ingress]}, steps: [{set: {spec: {rules: [{host: a}, {host: a}]}}}]", "spec.steps[0].set.spec.rules", "given twice"},
		{onPod + "steps: [{set: {spec: {os: {}}}}, {set: {spec: {os: {name: linux}}}}, {remove: [spec.os.name]}]", "spec.steps", "filled and then emptied"},
		{onWidget + "steps: [{set: {spec: {a: 9007199254740992}}}]", "spec.steps[0].set.spec.a", "beyond 2^53"},
		{onWidget + `steps: [{set: {spec: {"\a": 1}}}]`, `spec.steps[0].set.spec["\u0007"]`, "control characters"},
		{onWidget + `steps: [{remove: ["spec['\a']"]}]`, "spec.steps[0]", "control characters"},
		{onWidget + "steps: [{set: {spec: {a: " + strings.Repeat("x", longestExpression) + "}}}]", "spec.steps[0]", "longer than"},
		{"match: {kinds: [CustomResourceDefinition]}, steps: [{each: spec.versions, set: {schema: {$cel: self.schema}}}]", "spec.steps[0].set.schema.$cel", "nested too deeply"},
	} {
		t.Run(test.reason, func(t *testing.T) {
			result := mustExport(t, ruletest.Compile(t, test.spec))
			if !slices.ContainsFunc(result.Refused, func(p rule.Problem) bool {
				return p.File == "rules.yaml" && p.Line == 2 && p.Rule == "a" && p.Path == test.field && strings.Contains(p.Message, test.reason)
			}) {
				t.Errorf("got %v, want %s: ...%s...", result.Refused, test.field, test.reason)
			}
			if result.YAML != nil {
				t.Errorf("a part of the rule was exported:\n%.500s", result.YAML)
			}
		})
	}
}

func TestWhatStaysWithTheWebhook(t *testing.T) {
	const (
		setsImage  = "steps: [{target: Containers, set: {image: a}}]"
		readsImage = `steps: [{target: Containers, when: "self.image == 'a'", set: {tty: true}}]`
		readsTTY   = `steps: [{target: Containers, when: has(self.tty), set: {stdin: true}}]`
		byTag      = `steps: [{target: Containers, when: "images.tag(self.image) == 'a'", set: {stdin: true}}]`
	)
	for name, test := range map[string]struct {
		specs []string
		// stays has the rule and field of each refusal.
		stays, exported string
	}{
		"an unrelated rule goes":           {[]string{onPod + mirrors, onPod + setsLabel}, "a spec.steps[0].set.image.$cel", "b"},
		"an earlier rule goes":             {[]string{onPod + setsImage, onPod + mirrors}, "b spec.steps[0].set.image.$cel", "a"},
		"a later writer stays":             {[]string{onPod + mirrors, onPod + setsImage}, "a spec.steps[0].set.image.$cel b spec.order", ""},
		"later readers stay":               {[]string{onPod + mirrors, onPod + readsImage, onPod + readsTTY}, "a spec.steps[0].set.image.$cel b spec.order c spec.order", ""},
		"a writer of what it reads stays":  {[]string{onPod + byTag, onPod + setsImage}, "a spec.steps[0].when b spec.order", ""},
		"an audited rule holds none back":  {[]string{"mode: Audit, " + onPod + setsImage, onPod + readsImage}, "a spec.mode", "b"},
		"Deny cannot share with Warn":      {[]string{onPod + setsLabel, "onError: Deny, " + onPod + setsImage}, "b spec.onError", "a"},
		"a refused rule is not of the mix": {[]string{onPod + mirrors, "onError: Deny, " + onPod + setsLabel}, "a spec.steps[0].set.image.$cel", "b"},
	} {
		t.Run(name, func(t *testing.T) {
			result := mustExport(t, ruletest.Compile(t, test.specs...))
			var stays, exported []string
			for _, p := range result.Refused {
				stays = append(stays, p.Rule, p.Path)
			}
			for _, p := range decode(t, result) {
				exported = append(exported, p.Annotations[rulesAnnotation])
			}
			if strings.Join(stays, " ") != test.stays || strings.Join(exported, " ") != test.exported {
				t.Errorf("%v stay and %v are exported; want %q and %q", stays, exported, test.stays, test.exported)
			}
		})
	}
}

func TestRulesAtFaultOnlyTogether(t *testing.T) {
	set := ruletest.Compile(t, onPod+"steps: [{set: {spec: {os: {}}}}, {set: {spec: {os: {name: linux}}}}]", onPod+"steps: [{remove: [spec.os.name]}]")
	if _, err := Export(set, defaults); err == nil || !strings.Contains(err.Error(), "the rules for Pod do not fit in one policy") {
		t.Errorf("got %v", err)
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		"want v1 or v1beta1":       {APIVersion: "v2", Name: "a"},
		`"A" is not a valid name`:  {APIVersion: "v1", Name: "A"},
		`"a*" is not a valid name`: {APIVersion: "v1", Name: "a", Exclusions: exempt.Exclusions{Namespaces: []string{"a*"}}},
		"not a valid label key":    {APIVersion: "v1", Name: "a", Exclusions: exempt.Exclusions{OptOutLabel: "a=b"}},
	} {
		if _, err := Export(ruletest.Compile(t, onPod+setsLabel), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
