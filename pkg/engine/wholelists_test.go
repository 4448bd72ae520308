package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	jsonpatchv4 "gopkg.in/evanphx/json-patch.v4"
	admissionv1 "k8s.io/api/admission/v1"
	kjson "sigs.k8s.io/json"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// podOf returns a Pod whose containers each have some variables. proxyRule changes the first of them, as many as changing.
func podOf(containers, changing, variables int) object {
	var all list
	for i := range containers {
		var env list
		for j := range variables {
			env = append(env, object{"name": fmt.Sprint("OWN_", j), "value": "the user's own"})
		}
		if i >= changing {
			env = append(env, object{"name": "PROXY", "value": "p"})
		}
		all = append(all, object{"name": fmt.Sprint("c", i), "image": "app", "env": env})
	}
	return object{"apiVersion": "v1", "kind": "Pod", "metadata": object{"name": "web"}, "spec": object{"containers": all}}
}

var proxyRule = []byte(ruleText("proxy", `match: {kinds: [Pod]}, steps: [{target: Containers, default: {env: [{name: PROXY, value: p}]}}]`))

func TestWholeLists(t *testing.T) {
	illTyped := podOf(50, 50, 1)
	illTyped["spec"].(object)["containers"].(list)[0].(object)["ports"] = list{object{"containerPort": "eighty"}}
	tests := map[string]struct {
		pod       object
		wantWhole bool
	}{
		"a few edits stay as they are":                         {podOf(9, 9, 1), false},
		"many edits become one":                                {podOf(10, 10, 1), true},
		"also if some items do not change":                     {podOf(50, 30, 1), true},
		"but not if most do not":                               {podOf(50, 20, 1), false},
		"a value of the user's is not held to its type either": {illTyped, true},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			request := newRequest(t, encode(t, test.pod), nil)
			engine := engineFor(t, proxyRule)
			precise := mutate(t, engine, request)
			engine.options.WholeLists = true
			got := mutate(t, engine, request)

			const whole = `{"op":"replace","path":"/spec/containers",`
			if isWhole := bytes.Contains(got.Patch, []byte(whole)); isWhole != test.wantWhole || bytes.Contains(precise.Patch, []byte(whole)) {
				t.Errorf("got the patch %.300s, and without the option %.300s", got.Patch, precise.Patch)
			}
			if got.Object == nil || !bytes.Equal(got.Object, precise.Object) || !slices.Equal(got.Trace[0].Paths, precise.Trace[0].Paths) {
				t.Errorf("the option changed the result: got %+v, want %+v", got, precise)
			}
		})
	}
}

func TestAWholeListIsVerified(t *testing.T) {
	for name, breakPatch := range map[string]*strings.Replacer{
		"a lost value": strings.NewReplacer(`{"name":"OWN_0","value":"the user's own"},`, ""),
		"a wrong type": strings.NewReplacer(`"value":{"name":"PROXY","value":"p"}`, `"value":{"name":"PROXY","value":1}`),
	} {
		t.Run(name, func(t *testing.T) {
			engine := engineFor(t, proxyRule)
			engine.options.WholeLists = true
			engine.encode = func(edits []jsontree.Edit) []byte {
				return []byte(breakPatch.Replace(string(jsontree.EncodePatch(edits))))
			}
			result, err := engine.Mutate(t.Context(), newRequest(t, encode(t, podOf(50, 50, 1)), nil))
			if err != nil || result.Patch != nil || result.Fault == nil || result.Fault.Kind != FaultVerification {
				t.Errorf("got %+v and %v, want a failed verification and no patch", result, err)
			}
		})
	}
}

// BenchmarkWholeList does with each form of one patch what the API server does with a webhook's reply.
func BenchmarkWholeList(b *testing.B) {
	const setUser = `{target: Containers, when: "!self.env.exists(v, v.name == 'PROXY')", default: {securityContext: {runAsUser: 1000}}}`
	for _, variables := range []int{1, 40} {
		for _, changing := range []int{10, 25, 50} {
			compareForms(b, fmt.Sprintf("%d of 50 containers/variables=%d", changing, variables), podOf(50, changing, variables), setUser)
		}
	}
	var added []string
	for i := range 10 {
		added = append(added, fmt.Sprintf("{name: NEW_%d, value: v}", i))
	}
	addVariables := "{target: Containers, default: {env: [" + strings.Join(added, ", ") + "]}}"
	for _, variables := range []int{40, 1000} {
		compareForms(b, fmt.Sprintf("10 additions to one container/variables=%d", variables), podOf(1, 1, variables), addVariables)
	}
}

func compareForms(b *testing.B, name string, manifest object, step string) {
	engine := engineFor(b, []byte(ruleText("rule", "match: {kinds: [Pod]}, steps: ["+step+"]")))
	engine.options.Recording = FollowRecord
	pod := encode(b, manifest)
	result := mutate(b, engine, newRequest(b, pod, nil))
	mutated, err := jsontree.Parse(result.Object)
	if err != nil {
		b.Fatal(err)
	}
	path := jsontree.Pointer{"spec", "containers"}
	whole := jsontree.EncodePatch([]jsontree.Edit{{Op: jsontree.Replace, Path: path, Value: mutated.Get(path...)}})
	b.Run(name+"/precise", func(b *testing.B) { applyAsAPIServer(b, pod, result.Patch) })
	b.Run(name+"/whole", func(b *testing.B) { applyAsAPIServer(b, pod, whole) })
}

func applyAsAPIServer(b *testing.B, pod, patch []byte) {
	reply := encode(b, admissionv1.AdmissionResponse{Patch: patch})
	for b.Loop() {
		var response admissionv1.AdmissionResponse
		if err := kjson.UnmarshalCaseSensitivePreserveInts(reply, &response); err != nil {
			b.Fatal(err)
		}
		operations, err := jsonpatchv4.DecodePatch(response.Patch)
		if err != nil {
			b.Fatal(err)
		}
		if _, err := operations.Apply(pod); err != nil {
			b.Fatal(err)
		}
		// It encodes the patch again for the audit log, whatever the audit policy.
		if _, err := json.Marshal(operations); err != nil {
			b.Fatal(err)
		}
	}
}
