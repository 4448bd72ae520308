package history_test

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
)

// templateRecord returns a record of one rule's edits in a pod template.
func templateRecord(rule string, edits ...string) string {
	return `{"version":1,"kind":"PodTemplateSpec","rules":[{"name":"` + rule + `","edits":[` + strings.Join(edits, ",") + `]}]}`
}

const (
	imagePath = `"path":"spec.containers[name=app].image"`
	mirrored  = "m1.example/docker.io/library/nginx"
)

// falseRecords are about a container named app, whose image is nginx.
var falseRecords = map[string]string{
	"empty":                   "",
	"not JSON":                "mirror",
	"cut short":               templateRecord("mirror", `{`+imagePath+`,"was":"busybox","value":"nginx"}`)[:90],
	"of another type":         `[1, 2]`,
	"of a later version":      `{"version":99,"kind":"PodTemplateSpec","rules":[{"name":"mirror"},{"name":"time-zone"}]}`,
	"nested deeply":           strings.Repeat("[", 20000),
	"too long":                templateRecord(strings.Repeat("long", 20000)),
	"names alone":             `{"version":1,"kind":"PodTemplateSpec","rules":[{"name":"mirror"},{"name":"time-zone"}]}`,
	"a path that is no path":  templateRecord("mirror", `{"path":"spec.containers[","value":1}`, `{"path":"","was":1}`),
	"the work is done":        templateRecord("mirror", `{`+imagePath+`,"was":"nginx","value":"nginx"}`),
	"the image was a number":  templateRecord("mirror", `{`+imagePath+`,"was":7,"value":"nginx"}`),
	"the image was absent":    templateRecord("mirror", `{`+imagePath+`,"value":"nginx"}`),
	"the image was blank":     templateRecord("mirror", `{`+imagePath+`,"was":" ","value":"nginx"}`),
	"the name is ours":        templateRecord("gone", `{"path":"spec.containers[name=app].name","value":"app"}`),
	"the label is ours":       templateRecord("gone", `{"path":"metadata.labels.app","value":"web"}`),
	"a wrong enum value":      templateRecord("gone", `{"path":"spec.dnsPolicy","was":"Nonsense","value":"ClusterFirst"}`),
	"a wrong type":            templateRecord("gone", `{"path":"spec.hostNetwork","was":"yes"}`),
	"a mount with no volume":  templateRecord("gone", `{"path":"spec.containers[name=app].volumeMounts","was":[{"name":"none","mountPath":"/none"}]}`),
	"the container is ours":   templateRecord("gone", `{"path":"spec.containers[name=app]","value":{"name":"app","image":"nginx"}}`),
	"an opt-out was removed":  templateRecord("gone", `{"path":"metadata.labels[\"`+v1alpha1.DefaultOptOutLabel+`\"]","was":"true"}`),
	"the record itself moved": templateRecord("gone", `{"path":"metadata.annotations[\"`+v1alpha1.EditsAnnotation+`\"]","was":"{}"}`),
}

func wantRulesApplied(t *testing.T, object *unstructured.Unstructured) {
	t.Helper()
	wantApp(t, object, "image", mirrored)
	wantApp(t, object, "env", "[{name: TZ, value: UTC}]")
}

func TestAFalseRecordFailsNoRequestAndSwitchesNoRuleOff(t *testing.T) {
	t.Parallel()
	for name, record := range falseRecords {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNamespace(t, mirror("m1.example"), timeZone("UTC"))
			withRecord := func(object *unstructured.Unstructured) {
				annotate(t, object.Object, v1alpha1.EditsAnnotation, record)
				annotate(t, templateOf(object), v1alpha1.EditsAnnotation, record)
			}

			t.Log("on create")
			for _, kind := range []workload{deployment, pod} {
				manifest := n.workload(kind, "image: nginx")
				withRecord(manifest)
				wantRulesApplied(t, n.create(manifest))
			}

			t.Log("on update")
			wantRulesApplied(t, n.update(n.workload(pod, "image: nginx"), withRecord))
			wantRulesApplied(t, n.update(n.workload(deployment, "image: nginx"), func(object *unstructured.Unstructured) {
				object.Object["spec"] = n.workload(deployment, "image: nginx, args: [--verbose]").Object["spec"]
				withRecord(object)
			}))

			t.Log("stored while the webhook was down")
			kubegraft := n.kubegraft.Swap(new(mutatorFunc(noAnswer)))
			manifest := n.workload(statefulSet, "image: nginx")
			withRecord(manifest)
			stored := n.create(manifest)
			n.kubegraft.Store(kubegraft)
			wantRulesApplied(t, n.create(podOf(stored)))
			wantNoRollout(t, stored, n.update(stored, func(object *unstructured.Unstructured) { object.SetLabels(map[string]string{"seen": "yes"}) }))
			wantRulesApplied(t, n.update(stored, func(object *unstructured.Unstructured) { annotate(t, templateOf(object), "restarted", "yes") }))
		})
	}
}

// A policy that validates workloads sees the template's fields, and not what a
// record says that they were. So a Pod must get nothing that its template lacks.
func TestAForgedRecordBringsNothingIntoPodsThatTheWorkloadDidNotShow(t *testing.T) {
	t.Parallel()
	for name, record := range map[string]string{
		"another image":               templateRecord("mirror", `{`+imagePath+`,"was":"other.example/unseen","value":"`+mirrored+`"}`),
		"a field that was removed":    templateRecord("mirror", `{"path":"spec.hostPID","was":true}`),
		"a field of another rule":     templateRecord("mirror", `{"path":"spec.dnsPolicy","was":"Default","value":"ClusterFirst"}`),
		"a field of a deleted rule":   templateRecord("gone", `{"path":"spec.dnsPolicy","was":"Default","value":"ClusterFirst"}`),
		"a container that is removed": templateRecord("mirror", `{"path":"spec.containers[name=unseen]","was":{"name":"unseen","image":"unseen"}}`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			n := newNamespace(t, mirror("m1.example"))
			forge := func(object *unstructured.Unstructured) {
				annotate(t, templateOf(object), v1alpha1.EditsAnnotation, record)
			}
			wantPodsLikeTheTemplate := func(workload *unstructured.Unstructured) {
				t.Helper()
				template, pod := &unstructured.Unstructured{Object: templateOf(workload)}, n.create(podOf(workload))
				for _, path := range []string{"spec.containers", "spec.hostPID", "spec.dnsPolicy"} {
					wantSame(t, path, template, pod)
				}
			}

			forged := n.workload(statefulSet, "image: "+mirrored)
			forge(forged)
			wantPodsLikeTheTemplate(n.create(forged))

			honest := n.create(n.workload(daemonSet, "image: nginx"))
			wantPodsLikeTheTemplate(n.update(honest, forge))
		})
	}
}

func TestARecordThatIsCopiedToAnotherWorkloadTakesNothingOfItsOwn(t *testing.T) {
	forEachTool(t, allTools, func(t *testing.T, tool tool) {
		n := newNamespace(t, mirror("m1.example"), timeZone("UTC"), team("shop"))
		source := n.create(n.workload(statefulSet, "image: nginx"))

		manifest := n.workload(deployment, "image: redis, env: [{name: TZ, value: CET}]")
		manifest.SetLabels(map[string]string{"team": "own"})
		annotate(t, manifest.Object, v1alpha1.EditsAnnotation, recordIn(source.Object))
		annotate(t, templateOf(manifest), v1alpha1.EditsAnnotation, recordIn(templateOf(source)))
		n.install(tool, manifest)
		created := n.get(manifest)
		wantApp(t, created, "image", "m1.example/docker.io/library/redis")

		n.setRules()
		n.send(tool, manifest)
		wantNoRollout(t, created, n.get(manifest))
		restarted := n.restart(manifest)
		wantApp(t, restarted, "image", "redis")
		wantApp(t, restarted, "env", "[{name: TZ, value: CET}]")
		wantField(t, restarted.Object, "metadata.labels.team", "own")
	})
}
