package engine

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/record"
)

func annotationsOf(t *testing.T, object []byte) map[string]string {
	t.Helper()
	var pod corev1.Pod
	check(t, json.Unmarshal(object, &pod))
	return pod.Annotations
}

func withAnnotation(t *testing.T, object []byte, key, value string) []byte {
	t.Helper()
	return encode(t, put(decode(t, object), []string{"metadata", "annotations", key}, value))
}

func TestARuleWhoseEditsDoNotFitIsListedByName(t *testing.T) {
	engine := engineFor(t, []byte(
		ruleText("many", `match: {kinds: [Pod]}, steps: [{target: Containers, each: env, set: {value: new}}]`)+
			ruleText("one", "match: {kinds: [Pod]}, "+labelStep)))
	manifest := podWith(1000, `{"name":"V#","value":"old"}`, "", "")

	stored := replayAsAPIServer(t, manifest, mutate(t, engine, newRequest(t, manifest, nil)))
	text := annotationsOf(t, stored)[v1alpha1.EditsAnnotation]
	if !strings.Contains(text, `{"name":"many"}`) || !strings.Contains(text, `{"name":"one","edits"`) {
		t.Errorf("the record is %.300s", text)
	}
	for name, sent := range map[string][]byte{"the stored object": stored, "the manifest": manifest} {
		got := replayAsAPIServer(t, sent, mutate(t, engine, newRequest(t, sent, stored)))
		if annotationsOf(t, got)[v1alpha1.EditsAnnotation] != text || strings.Contains(string(got), `"old"`) {
			t.Errorf("sending %s again gives %.500s", name, got)
		}
	}
}

func TestTheRecordNeverPassesTheLimitOnAnnotations(t *testing.T) {
	engine := engineFor(t, []byte(ruleText("a", `match: {kinds: [Pod]}, steps: [{target: Containers, each: env, set: {value: new}}]`)))
	for _, free := range []int{0, 10, 5000, 20000} {
		filler := strings.Repeat("x", apivalidation.TotalAnnotationSizeLimitB-len("filler")-free)
		sent := withAnnotation(t, podWith(100, `{"name":"V#","value":"old"}`, "", ""), "filler", filler)
		result := mutate(t, engine, newRequest(t, sent, nil))
		if result.Patch == nil {
			t.Fatalf("with %d bytes free, there is no patch", free)
		}
		if err := apivalidation.ValidateAnnotationsSize(annotationsOf(t, result.Object)); err != nil {
			t.Errorf("with %d bytes free: %v", free, err)
		}
	}
}

// Each edit of this record makes its reader go through a long list.
func TestACostlyRecordSwitchesNoRuleOff(t *testing.T) {
	edit := `{"path":"spec.containers[*].env[name=x]","value":1}`
	edits := strings.Repeat(edit+",", record.MaxSize/len(edit+",")-5) + edit
	forged := `{"version":1,"kind":"Pod","rules":[{"name":"a","edits":[` + edits + `]}]}`
	sent := withAnnotation(t, podWith(20000, `{"name":"V#"}`, "", ""), v1alpha1.EditsAnnotation, forged)

	result := mutate(t, engineFor(t, []byte(ruleText("b", "match: {kinds: [Pod]}, "+labelStep))), newRequest(t, sent, nil))
	expectOutcomes(t, result, map[string]Outcome{"b": Applied})
	if text := annotationsOf(t, result.Object)[v1alpha1.EditsAnnotation]; strings.Contains(text, "env") {
		t.Errorf("the record is still %.200s", text)
	}
}

// Whatever a record says, the request is answered, and the rules have their way.
func FuzzRecordInARequest(f *testing.F) {
	const manifest = `{"apiVersion":"apps/v1","kind":"Deployment","metadata":{"name":"web","annotations":{%[1]q:%[2]s}},
		"spec":{"selector":{"matchLabels":{"app":"web"}},"template":{"metadata":{"labels":{"app":"web"},"annotations":{%[1]q:%[2]s}},
		"spec":{"containers":[{"name":"app","image":%[3]q,"env":[{"name":"A","value":"1"}]}],"volumes":[{"name":"v","emptyDir":{}}]}}}}`
	for _, edits := range []string{
		`{"path":"spec.containers[name=app].image","was":"httpd","value":"nginx"}`,
		`{"path":"spec.containers","value":[{"name":"app","image":"nginx"}]}`,
		`{"path":"spec.volumes[name=w]","was":{"name":"w"},"after":"[name=v]"}`,
		`{"path":"spec","value":{"containers":[]}},{"path":"metadata.labels","was":{"app":"x"},"value":{"app":"web"}}`,
		`{"path":"spec.selector.matchLabels.app","value":"web"}`,
	} {
		f.Add(`{"version":1,"kind":"PodTemplateSpec","rules":[{"name":"a","edits":[` + edits + `]}]}`)
		f.Add(`{"version":1,"kind":"Deployment.apps","rules":[{"name":"a","edits":[` + edits + `]}]}`)
	}
	rules, err := Parse("rules", []byte(ruleText("a", `onError: Deny, match: {kinds: [Deployment]}, steps: [{target: Containers, set: {tty: true}}]`)))
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		objectWith := func(text, image string) []byte {
			return fmt.Appendf(nil, manifest, v1alpha1.EditsAnnotation, encode(t, text), image)
		}
		sent := objectWith(text, "nginx")
		for _, stored := range [][]byte{nil, objectWith(text, "other"), objectWith("", "other")} {
			result := mutate(t, New(rules, Options{}), newRequest(t, sent, stored))
			if result.Denial != "" || result.Warnings != nil {
				t.Fatalf("denial %q, warnings %q", result.Denial, result.Warnings)
			}
			template := decode(t, replayAsAPIServer(t, sent, result)).(object)["spec"].(object)["template"]
			if stored == nil && !strings.Contains(string(encode(t, template)), `"tty":true`) {
				t.Fatalf("the rule did not apply: %s", result.Object)
			}
		}
	})
}

func TestARuleThatDoesNotLoadKeepsItsEdits(t *testing.T) {
	manifest := podWith(0, "", "", "")
	stored := mutate(t, engineFor(t, []byte(ruleText("a", "match: {kinds: [Pod]}, "+labelStep))), newRequest(t, manifest, nil)).Object
	none := engineFor(t, nil)
	if mutate(t, none, newRequest(t, stored, stored)).Patch == nil {
		t.Fatal("the edit of a deleted rule stays")
	}
	broken := New((*Rules)(none.set.WithBroken([]string{"a"})), Options{})
	if patch := mutate(t, broken, newRequest(t, stored, stored)).Patch; patch != nil {
		t.Errorf("the patch is %s", patch)
	}
}
