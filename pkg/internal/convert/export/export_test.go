package export

import (
	"fmt"
	"path/filepath"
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
)

var defaults = Options{Name: "kubegraft"}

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

func mustLoad(t *testing.T, files, presets []string) *rule.Set {
	t.Helper()
	set, err := load.Rules(files, presets, kubeschema.NewCatalog())
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestPresetsExportStablyAsV1(t *testing.T) {
	names := load.PresetNames()
	first := mustExport(t, mustLoad(t, nil, names))
	var exported []string
	for _, policy := range decode(t, first) {
		exported = append(exported, policy.Annotations[rulesAnnotation])
	}
	if diff := cmp.Diff([]string{"dns-single-request-reopen,run-as-non-root,resolv-conf-poststart", "nfs-path-pattern"}, exported); diff != "" {
		t.Error(diff)
	}
	slices.Reverse(names)
	if diff := cmp.Diff(string(first.YAML), string(mustExport(t, mustLoad(t, nil, names)).YAML)); diff != "" {
		t.Errorf("a second export differs:\n%.2000s", diff)
	}
}

func TestPoliciesAreShortEnoughToRead(t *testing.T) {
	if size := len(mustExport(t, mustLoad(t, nil, []string{"dns-single-request-reopen"})).YAML); size > 4000 {
		t.Errorf("the DNS preset takes %d bytes", size)
	}
	samples, err := filepath.Glob("../../../../config/samples/*/rule.yaml")
	if err != nil {
		t.Fatal(err)
	}
	var sizes []int
	for _, sample := range samples {
		if result := mustExport(t, mustLoad(t, []string{sample}, nil)); result.Refused == nil {
			sizes = append(sizes, len(result.YAML))
		}
	}
	slices.Sort(sizes)
	median, largest := sizes[len(sizes)/2], sizes[len(sizes)-1]
	t.Logf("%d of %d samples export, with a median of %d bytes and at most %d", len(sizes), len(samples), median, largest)
	if median > 5000 || largest > 25000 {
		t.Error("that is too long to review")
	}
}

func TestPolicies(t *testing.T) {
	const (
		setsTTY    = "steps: [{target: Containers, set: {tty: true}}]"
		setsPolicy = "steps: [{set: {spec: {dnsPolicy: Default}}}]"
		computes   = "steps: [{target: Containers, set: {workingDir: {$cel: self.name}}}]"
		injects    = "steps: [{default: {spec: {containers: [{name: side, image: side}]}}}]"
	)
	for name, test := range map[string]struct {
		specs []string
		// want has the name, rules, operations, number of mutations and failure policy of each.
		want []string
	}{
		"equal policies are one": {
			[]string{"match: {kinds: [Secret, ServiceAccount]}, " + setsLabel},
			[]string{"kubegraft-secret a [CREATE UPDATE] 1 Ignore"},
		},
		"pod edits are for new Pods alone": {
			[]string{"match: {kinds: [Workloads, Pod]}, " + setsTTY},
			[]string{"kubegraft-pod a [CREATE] 1 Ignore"},
		},
		"rules for one kind share one, in order": {
			[]string{"order: 1, " + onPod + setsLabel, "match: {kinds: [Pod, example.com/Widget]}, steps: [{set: {metadata: {labels: {c: d}}}}]"},
			[]string{"kubegraft-pod b,a [CREATE UPDATE] 2 Ignore", "kubegraft-widget.example.com b [CREATE UPDATE] 1 Ignore"},
		},
		"Warn and Deny": {
			[]string{onPod + setsTTY, "onError: Deny, " + onPod + setsPolicy},
			[]string{"kubegraft-pod a [CREATE] 1 Ignore", "kubegraft-pod-deny b [CREATE] 1 Fail"},
		},
		"rules that cannot fail share a mutation": {
			[]string{onPod + setsTTY, onPod + setsPolicy},
			[]string{"kubegraft-pod a,b [CREATE] 1 Ignore"},
		},
		"a rule with an expression has its own": {
			[]string{onPod + setsTTY, onPod + computes, onPod + setsPolicy},
			[]string{"kubegraft-pod a,b,c [CREATE] 3 Ignore"},
		},
		"a sidecar goes before the rules for containers": {
			[]string{onPod + setsPolicy, onPod + setsTTY, onPod + injects},
			[]string{"kubegraft-pod a,c,b [CREATE] 2 Ignore"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, p := range decode(t, mustExport(t, ruletest.Compile(t, test.specs...))) {
				operations := p.Spec.MatchConstraints.ResourceRules[0].Operations
				got = append(got, fmt.Sprint(p.Name, " ", p.Annotations[rulesAnnotation], " ", operations, " ", len(p.Spec.Mutations), " ", *p.Spec.FailurePolicy))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]Options{
		"want v1 or v1beta1":       {APIVersion: "v2", Name: "a"},
		`"A" is not a valid name`:  {APIVersion: "v1", Name: "A"},
		`"a*" is not a valid name`: {APIVersion: "v1", Name: "a", Exclusions: exempt.Exclusions{Namespaces: []string{"a*"}}},
		"need Kubernetes 1.36":     {APIVersion: "v1", Minor: 35, Name: "a"},
		"need Kubernetes 1.34":     {Minor: 33, Name: "a"},
		"not a valid label key":    {APIVersion: "v1", Name: "a", Exclusions: exempt.Exclusions{OptOutLabel: "a=b"}},
	} {
		if _, err := Export(ruletest.Compile(t, onPod+setsLabel), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
