package engine

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"
	admissionv1 "k8s.io/api/admission/v1"
	"sigs.k8s.io/yaml"
)

func jsonOf(t testingT, text string) []byte {
	t.Helper()
	data, err := yaml.YAMLToJSON([]byte(text))
	check(t, err)
	return data
}

// The whole result is compared, and so the guards, the checks, the warnings and the record.
func TestAWildcardDoesWhatTheKindsNameDoes(t *testing.T) {
	const (
		metadata = `metadata: {name: web, labels: {app: web}, annotations: {note: a, seccomp.security.alpha.kubernetes.io/pod: unconfined},
  ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web, uid: "1", controller: true}]}`
		podSpec  = "spec: {securityContext: {seccompProfile: {type: Unconfined}}, containers: [{name: app, image: a}]}"
		template = "spec: {selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}, " + podSpec + "}}"
	)
	objects := map[string]string{
		"Pod":                         "apiVersion: v1, kind: Pod, " + podSpec,
		"ReplicaSet":                  "apiVersion: apps/v1, kind: ReplicaSet, " + template,
		"ControllerRevision":          "apiVersion: apps/v1, kind: ControllerRevision, revision: 1, data: {spec: {a: b}}",
		"Secret":                      "apiVersion: v1, kind: Secret, immutable: true, data: {a: Yg==}",
		"Namespace":                   "apiVersion: v1, kind: Namespace",
		"ClusterRole":                 "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole",
		"example.com/Widget":          "apiVersion: example.com/v1, kind: Widget, " + template,
		"example.com/Gadget":          "apiVersion: example.com/v1, kind: Gadget, spec: [a]",
		"serving.knative.dev/Service": "apiVersion: serving.knative.dev/v1, kind: Service, " + template,
	}
	steps := []string{
		"{default: {metadata: {labels: {team: shop}, annotations: {note: b}}}}",
		"{set: {metadata: {labels: {app: other}, annotations: {note: {$cel: object.kind}}}}}",
		"{remove: [metadata.labels]}",
		`{remove: ['metadata.annotations["seccomp.security.alpha.kubernetes.io/pod"]']}`,
		`{set: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: {$cel: "'x'"}}}}}`,
		`{set: {metadata: {labels: {$cel: "{'not a key': 'a'}"}}}}`,
	}
	for kind, fields := range objects {
		manifest := jsonOf(t, "{"+metadata+", "+fields+"}")
		for _, step := range steps {
			engineWith := func(kinds string) *Engine {
				return engineFor(t, []byte(ruleText("a", fmt.Sprintf("match: {kinds: [%q]}, steps: [%s]", kinds, step))))
			}
			named, wildcard := engineWith(kind), engineWith("*")
			create := newRequest(t, manifest, nil)
			stored := replayAsAPIServer(t, manifest, mutate(t, named, create))
			for write, request := range map[string]*admissionv1.AdmissionRequest{
				"create":                  create,
				"update of an older one":  newRequest(t, manifest, manifest),
				"update":                  newRequest(t, stored, stored),
				"the same manifest again": newRequest(t, manifest, stored),
			} {
				if diff := cmp.Diff(mutate(t, named, request), mutate(t, wildcard, request)); diff != "" {
					t.Errorf("%s, %s, %s (-named +wildcard):\n%s", kind, step, write, diff)
				}
			}
		}
	}
}

// BenchmarkWildcard compares a label by wildcard with one by name, and measures
// what a wildcard rule for other kinds costs a request. Each has a rule for Pods beside it.
func BenchmarkWildcard(b *testing.B) {
	const steps = ", steps: [{default: {metadata: {labels: {team: shop}}}}]"
	pod := jsonOf(b, "{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: app, image: a}]}}")
	configMap := jsonOf(b, "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {a: b}}")
	widget := jsonOf(b, "{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {a: b}}")
	for _, test := range []struct {
		name, kinds string
		object      []byte
	}{
		{"Pod/no wildcard", "Secret", pod},
		{"Pod/wildcard for others", "apps/*", pod},
		{"ConfigMap/named", "ConfigMap", configMap},
		{"ConfigMap/wildcard", "*", configMap},
		{"custom/named", "example.com/Widget", widget},
		{"custom/wildcard", "*", widget},
	} {
		b.Run(test.name, func(b *testing.B) {
			engine := engineFor(b, []byte(ruleText("a", "match: {kinds: [Pod]}"+steps)+ruleText("b", fmt.Sprintf("match: {kinds: [%q]}", test.kinds)+steps)))
			request := newRequest(b, test.object, nil)
			b.ReportAllocs()
			for b.Loop() {
				mutate(b, engine, request)
			}
		})
	}
}
