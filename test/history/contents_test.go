package history_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

// If two Secrets that differ in every value have the same record, then it holds
// neither the values nor anything from which they could be guessed.
func TestTheRecordOfASecretDoesNotDependOnItsValues(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		recordFor := func(value string) string {
			n := newNamespace(t, matching("names: [login]", rule("login", "Secret",
				"{default: {data: {added: "+encoded("added-"+value)+"}}}",
				"{set: {data: {overwritten: "+encoded("ours-"+value)+", copied: {$cel: object.data.kept}}}}",
				"{remove: [data.removed]}")))
			manifest := n.manifest(fmt.Sprintf("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {kept: %[1]s, overwritten: %[1]s, removed: %[1]s}}", value))
			n.install(tool, manifest)
			created := n.get(manifest)
			wantField(t, created.Object, "data", fmt.Sprintf("{added: %s, overwritten: %s, kept: %[3]s, copied: %[3]s}",
				encoded("added-"+value), encoded("ours-"+value), encoded(value)))

			n.send(tool, manifest)
			stored := n.get(manifest)
			wantSame(t, "data", created, stored)
			return recordIn(created.Object) + "\n" + recordIn(stored.Object)
		}
		first, second := recordFor("swordfish"), recordFor("a-much-longer-password")
		if first != second {
			t.Errorf("the records differ:\n%s\n%s", first, second)
		}
		if !strings.Contains(first, `"login"`) {
			t.Errorf("the record does not name the rule: %s", first)
		}
	})
}

// A replace is refused here. Its manifest lacks our key, and the record of a Secret names no key of its data.
func TestAnImmutableSecretIsAppliedAgainAfterItsRuleIsDeleted(t *testing.T) {
	forEachTool(t, []tool{clientSideApply, serverSideApply, helm4, helm3}, func(t *testing.T, tool tool) {
		n := newNamespace(t, matching("names: [login]", rule("login", "Secret", "{default: {data: {added: "+encoded("ours")+"}}}")))
		manifest := n.manifest("{apiVersion: v1, kind: Secret, metadata: {name: login}, immutable: true, data: {own: " + encoded("own") + "}}")
		n.install(tool, manifest)
		created := n.get(manifest)
		wantField(t, created.Object, "data.added", encoded("ours"))

		n.setRules()
		n.send(tool, manifest)
		wantSame(t, "data", created, n.label(manifest))
	})
}

func TestARuleWhoseEditsDoNotFitIsListedByName(t *testing.T) {
	const recordLimit = 32 << 10
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		shorten := rule("shorten", "Workloads", "{target: Containers, set: {env: [{name: LONG, value: short}]}}")
		n := newNamespace(t, shorten, mirror("m1.example"))
		manifest := n.workload(deployment, "image: nginx, env: [{name: LONG, value: "+strings.Repeat("x", recordLimit)+"}]")
		n.install(tool, manifest)
		created := n.get(manifest)
		wantApp(t, created, "env.LONG.value", "short")
		if record := recordIn(templateOf(created)); len(record) > recordLimit || !strings.Contains(record, `"shorten"`) {
			t.Errorf("the record has %d bytes, and must name the rule: %.200s", len(record), record)
		}

		t.Log("the other rule has changed")
		n.setRules(shorten, mirror("m2.example"))
		n.send(tool, manifest)
		wantNoRollout(t, created, n.get(manifest))
		restarted := n.restart(manifest)
		wantApp(t, restarted, "image", "m2.example/docker.io/library/nginx")
		wantApp(t, restarted, "env.LONG.value", "short")
	})
}

func TestTheRecordNeverTakesAnnotationsPastTheirLimit(t *testing.T) {
	t.Parallel()
	for _, room := range []int{0, 50, 150, 1000} {
		t.Run(fmt.Sprintf("%d bytes are left", room), func(t *testing.T) {
			t.Parallel()
			n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), team("shop"))
			fill := func(object *unstructured.Unstructured) {
				filling := strings.Repeat("x", apivalidation.TotalAnnotationSizeLimitB-len("filling")-room)
				annotate(t, object.Object, "filling", filling)
				annotate(t, templateOf(object), "filling", filling)
			}

			t.Log("on create")
			manifest := n.workload(deployment, "image: nginx")
			fill(manifest)
			created := n.create(manifest)
			wantRulesApplied(t, created)
			wantField(t, created.Object, "metadata.labels.team", "shop")
			wantRulesApplied(t, n.create(podOf(created)))

			t.Log("on an update of an object that has a record")
			wantRulesApplied(t, n.update(n.create(n.workload(statefulSet, "image: nginx")), func(object *unstructured.Unstructured) {
				object.SetAnnotations(nil)
				fill(object)
			}))
		})
	}
}
