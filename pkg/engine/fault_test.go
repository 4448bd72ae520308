package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

const somePod = `{"apiVersion":"v1","kind":"Pod","metadata":{"name":"web","labels":{"app":"hunter2"}},"spec":{"containers":[{"name":"app"}]}}`

func ruleText(name, spec string) string {
	return fmt.Sprintf("---\napiVersion: kubegraft.io/v1alpha1\nkind: Mutation\nmetadata: {name: %s}\nspec: {%s}\n", name, spec)
}

const labelStep = `steps: [{set: {metadata: {labels: {team: web}}, spec: {dnsConfig: {searches: [a]}}}}]`

func TestVerificationCatchesABrokenBuilder(t *testing.T) {
	breaks := map[string]func(edits []jsontree.Edit) []jsontree.Edit{
		"forgets an edit": func(edits []jsontree.Edit) []jsontree.Edit { return edits[1:] },
		"forgets a parent": func(edits []jsontree.Edit) []jsontree.Edit {
			edits[1].Path, edits[1].Value = append(edits[1].Path, "searches"), edits[1].Value.Get("searches")
			return edits
		},
		"rewrites a parent": func(edits []jsontree.Edit) []jsontree.Edit {
			edits[0].Path, edits[0].Value = edits[0].Path[:2], jsontree.NewObject(jsontree.Member{Key: "team", Value: edits[0].Value})
			return edits
		},
		"writes a number": func(edits []jsontree.Edit) []jsontree.Edit {
			edits[0].Value = jsontree.NewInt(1)
			return edits
		},
	}
	for name, broken := range breaks {
		for _, onError := range []string{"Warn", "Deny"} {
			t.Run(name+"/"+onError, func(t *testing.T) {
				engine := engineFor(t, []byte(ruleText("team", "onError: "+onError+", match: {kinds: [Pod]}, "+labelStep)+
					ruleText("idle", "onError: Deny, match: {kinds: [Pod]}, steps: [{remove: [spec.hostname]}]")))
				engine.encode = func(edits []jsontree.Edit) []byte { return jsontree.EncodePatch(broken(edits)) }
				result := expectFault(t, engine, FaultVerification, onError == "Deny")
				if i := slices.IndexFunc(result.Trace, func(r RuleTrace) bool { return r.Rule == "team" }); result.Trace[i].Outcome != Failed {
					t.Errorf("trace is %+v", result.Trace)
				}
			})
		}
	}
}

type panickingNamespaces struct{}

func (panickingNamespaces) Metadata(context.Context, string) (*metav1.ObjectMeta, error) {
	panic("hunter2")
}

func TestPanicInARuleFailsItAlone(t *testing.T) {
	for spec, denies := range map[string]bool{"onError: Warn": false, "onError: Deny": true, "onError: Deny, mode: Audit": false} {
		t.Run(spec, func(t *testing.T) {
			engine := engineFor(t, []byte(
				ruleText("a", spec+", match: {kinds: [Pod], namespaceSelector: {matchLabels: {a: b}}}, steps: [{set: {spec: {hostname: a}}}]")+
					ruleText("b", "onError: Deny, match: {kinds: [Pod]}, "+labelStep)))
			engine.options.Namespaces = panickingNamespaces{}
			result, err := engine.Mutate(t.Context(), newRequest(t, []byte(somePod), nil))
			check(t, err)
			if result.Fault == nil || result.Fault.Kind != FaultPanic || strings.Contains(result.Fault.Detail, "hunter2") {
				t.Errorf("got the fault %+v, want a panic that quotes nothing", result.Fault)
			}
			if result.Trace[0].Outcome != Failed || (result.Denial != "") != denies || (result.Patch == nil) != denies {
				t.Errorf("got %+v, want a denial: %t", result, denies)
			}
		})
	}
}

func TestPanicOutsideTheRulesDeniesOnlyForAMatchingRuleThatSaysSo(t *testing.T) {
	for spec, denies := range map[string]bool{
		"onError: Warn, match: {kinds: [Pod]}":                 false,
		"onError: Deny, match: {kinds: [Pod]}":                 true,
		"onError: Deny, match: {kinds: [Pod], names: [other]}": false,
		"onError: Deny, mode: Audit, match: {kinds: [Pod]}":    false,
	} {
		t.Run(spec, func(t *testing.T) {
			engine := engineFor(t, []byte(ruleText("a", "match: {kinds: [Pod]}, "+labelStep)+ruleText("b", spec+", "+labelStep)))
			engine.encode = func([]jsontree.Edit) []byte { panic("hunter2") }
			expectFault(t, engine, FaultPanic, denies)
		})
	}
}

func expectFault(t *testing.T, engine *Engine, kind FaultKind, denies bool) Result {
	t.Helper()
	result, err := engine.Mutate(t.Context(), newRequest(t, []byte(somePod), nil))
	if err != nil || result.Patch != nil || result.Object != nil || result.Fault == nil || result.Fault.Kind != kind {
		t.Fatalf("got %+v, %v; want a %s fault and no patch", result, err, kind)
	}
	if (result.Denial != "") != denies || (result.Warnings == nil) != denies {
		t.Errorf("got denial %q and warnings %q; want a denial: %t", result.Denial, result.Warnings, denies)
	}
	if strings.Contains(result.Fault.Detail, "hunter2") {
		t.Errorf("the detail, which is logged, quotes the object: %s", result.Fault.Detail)
	}
	return result
}

func TestMalformedObjectsAreErrors(t *testing.T) {
	engine := engineFor(t, []byte(ruleText("team", "match: {kinds: [Pod]}, "+labelStep)))
	for _, bad := range []string{"", "null", "[]", `{"a":`, `{"a":1,"a":2}`} {
		create, update := newRequest(t, []byte(somePod), nil), newRequest(t, []byte(somePod), []byte(bad))
		create.Object.Raw = []byte(bad)
		if result, err := engine.Mutate(t.Context(), create); err == nil {
			t.Errorf("object %q gave %+v", bad, result)
		}
		if result, err := engine.Mutate(t.Context(), update); err == nil {
			t.Errorf("oldObject %q gave %+v", bad, result)
		}
	}
}

func TestWorkStopsWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	engine := engineFor(t, []byte(ruleText("team", "match: {kinds: [Pod]}, "+labelStep)))
	if result, err := engine.Mutate(ctx, newRequest(t, []byte(somePod), nil)); !errors.Is(err, context.Canceled) || result.Patch != nil {
		t.Errorf("got %+v, %v", result, err)
	}
}

func TestNamespaceIsFetchedOnceAndOnlyIfNeeded(t *testing.T) {
	for names, want := range map[string]int{"[web]": 1, "[other]": 0} {
		spec := "match: {kinds: [Pod], names: " + names + ", namespaceSelector: {matchLabels: {a: b}}}, " + labelStep
		engine := engineFor(t, []byte(ruleText("a", spec)+ruleText("b", spec)))
		source := &namespaces{meta: &metav1.ObjectMeta{Labels: map[string]string{"a": "b"}}}
		engine.options.Namespaces = source
		mutate(t, engine, newRequest(t, []byte(somePod), nil))
		if source.asked != want {
			t.Errorf("names %s: asked %d times, want %d", names, source.asked, want)
		}
	}
}

func TestRuleCostLimitStopsManyCheapExpressions(t *testing.T) {
	containers := strings.Repeat(`{"name":"a","image":"`+strings.Repeat("x", 30000)+`"},`, 20)
	pod := strings.Replace(somePod, `{"name":"app"}`, containers+`{"name":"z","image":""}`, 1)
	engine := engineFor(t, []byte(ruleText("scan", `match: {kinds: [Pod]}, steps: [{target: Containers, set: {tty: true},
  when: "!self.image.matches('`+strings.Repeat("y", 1000)+`')"}]`)))
	result := mutate(t, engine, newRequest(t, []byte(pod), nil))
	if said := fmt.Sprint(result.Warnings); result.Patch != nil || !strings.Contains(said, `"scan"`) || !strings.Contains(said, "for a whole rule") {
		t.Errorf("got patch %s and warnings %s", result.Patch, said)
	}
}
