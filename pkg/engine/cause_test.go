package engine

import (
	"fmt"
	"strings"
	"testing"
)

// Wherever the object has a say, it says hunter2.
const tellingPod = `{"apiVersion":"v1","kind":"Pod",
	"metadata":{"generateName":"web-","labels":{"hunter2":"hunter2"},"annotations":{"bad":"hunter2 hunter2"}},
	"spec":{"containers":[{"name":"hunter2","image":"hunter2 hunter2","env":[{"name":"hunter2","value":"hunter2"}]}]}}`

func TestCauseSaysWhatFailedAndQuotesNothing(t *testing.T) {
	const bad = "object.metadata.annotations.bad"
	for step, want := range map[string]string{
		`when: "{'a': true}[` + bad + `]", remove: [spec.hostname]`:                      "no such key, in `{'a': true}[",
		`when: "object.metadata.labels.team == 'a'", remove: [spec.hostname]`:            "no such key: team, in",
		`target: Containers, set: {workingDir: {$cel: "images.tag(self.image)"}}`:        "spec.containers[*].workingDir: not an image reference, in",
		`set: {metadata: {labels: {team: {$cel: ` + bad + `}}}}`:                         "metadata.labels.team: the expression's result is not a valid value here",
		`set: {metadata: {labels: {$cel: "{` + bad + `: 'a'}"}}}`:                        "metadata.labels[*]: the expression's result is not a valid value here",
		`set: {spec: {hostname: {$cel: ` + bad + `}}}`:                                   "spec.hostname: is not a valid value here",
		`set: {metadata: {finalizers: [{$cel: "object.spec.containers[0].name"}]}}`:      "metadata.finalizers[*]: needs a domain",
		`target: Containers, set: {volumeMounts: [{name: data, mountPath: /data}]}`:      `spec.containers[*].volumeMounts[mountPath="/data"].name: `,
		`target: Containers, each: env, set: {value: {$cel: "self.value + self.name"}}`:  "spec.containers[*].env[*].value: it does not settle",
		`target: Containers, each: env, set: {value: {$cel: "string(int(self.value))"}}`: "spec.containers[*].env[*].value: type conversion error",
		`target: Containers, set: {imagePullPolicy: {$cel: "self.env[0].value"}}`:        "spec.containers[*].imagePullPolicy: the expression's result",
	} {
		result := mutate(t, engineFor(t, []byte(ruleText("a", "match: {kinds: [Pod]}, steps: [{"+step+"}]"))), newRequest(t, []byte(tellingPod), nil))
		if cause := traceOf(result, "a").Cause; !strings.HasPrefix(cause, want) || strings.Contains(cause, "hunter2") {
			t.Errorf("%s: got %q, want %q", step, cause, want)
		}
		if result.GenerateName != "web-" {
			t.Errorf("got the generateName %q", result.GenerateName)
		}
	}
}

func TestNothingSaidOfASecretQuotesIt(t *testing.T) {
	const secret = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"db"},"data":{"pw":"aHVudGVyMg=="}}`
	for _, step := range []string{
		`when: "{'a': true}[object.data.pw]", set: {metadata: {labels: {a: b}}}`,
		`set: {metadata: {labels: {a: {$cel: object.data.pw}}}}`,
		`set: {metadata: {labels: {$cel: "{object.data.pw: 'a'}"}}}`,
		`set: {metadata: {labels: {a: {$cel: "images.tag(object.data.pw)"}}}}`,
		`set: {metadata: {finalizers: [{$cel: object.data.pw}]}}`,
	} {
		for _, mode := range []string{"onError: Warn", "onError: Deny", "mode: Audit"} {
			engine := engineFor(t, []byte(ruleText("a", mode+", match: {kinds: [Secret]}, steps: [{"+step+"}]")))
			result := mutate(t, engine, newRequest(t, []byte(secret), nil))
			if said := fmt.Sprintf("%+v", result); traceOf(result, "a").Outcome != Failed || strings.Contains(said, "aHVudGVyMg") {
				t.Errorf("%s, %s: got %s", mode, step, said)
			}
		}
	}
}

func TestAuditOfASecretNamesNoKeyThatComesFromIt(t *testing.T) {
	const secret = `{"apiVersion":"v1","kind":"Secret","metadata":{"name":"db"},"data":{"pw":"aHVudGVyMjIy"}}`
	engine := engineFor(t, []byte(ruleText("a", `mode: Audit, match: {kinds: [Secret]}, steps: [{set: {metadata: {labels: {$cel: "{object.data.pw: 'a'}"}}}}]`)))
	warnings := mutate(t, engine, newRequest(t, []byte(secret), nil)).Warnings
	if want := `kubegraft: rule "a" (Audit) would change metadata.labels[*]`; len(warnings) != 1 || warnings[0] != want {
		t.Errorf("got %q, want %q", warnings, want)
	}
}
