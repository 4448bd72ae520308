package repair

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

const (
	deployment = `{"apiVersion": "apps/v1", "kind": "Deployment",
		"metadata": {"name": "web", "labels": {"app": "web", "app.kubernetes.io/name": "web", "rev": "7"}, "annotations": null},
		"spec": {"replicas": 2, "template": {"spec": {"containers": [{"name": "app", "args": ["a", "b"]}, {"name": "proxy"}]}}}}`
	knative = `{"apiVersion": "serving.knative.dev/v1", "kind": "Service", "metadata": {"name": "hello"},
		"spec": {"template": {"spec": {"containers": [{"image": "hello"}]}}}}`
	widget = `{"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": {"hosts": {"a/b": 1}}}`

	pod = "/spec/template/spec"
)

var catalog = kubeschema.NewCatalog()

func mend(objectText, patchText string) (Result, error) {
	objects, err := yamlread.ReadStrict("object", []byte(objectText))
	if err != nil {
		return Result{}, err
	}
	patches, err := yamlread.ReadStrict("patch", []byte(patchText))
	if err != nil {
		return Result{}, err
	}
	if len(objects) != 1 || len(patches) != 1 {
		return Result{}, fmt.Errorf("got %d objects and %d patches", len(objects), len(patches))
	}
	object, err := Object(objects[0])
	if err != nil {
		return Result{}, err
	}
	return Patch(object, patches[0], catalog)
}

func list(operations ...string) string {
	if len(operations) == 0 {
		return "[]"
	}
	return "[\n  " + strings.Join(operations, ",\n  ") + "\n]"
}

func op(name, path, value string) string {
	if value == "" {
		return fmt.Sprintf(`{"op":%q,"path":%q}`, name, path)
	}
	return fmt.Sprintf(`{"op":%q,"path":%q,"value":%s}`, name, path, value)
}

func from(name, from, path string) string {
	return fmt.Sprintf(`{"op":%q,"from":%q,"path":%q}`, name, from, path)
}

// absent is the test that comes before an operation which would wipe a map or a list at path.
func absent(path string) string { return op("test", path, "null") }

var mends = []struct{ name, object, patch, want, says string }{
	{"missing parents", deployment,
		list(op("add", pod+"/containers/0/lifecycle/postStart/exec/command", `["true"]`)),
		list(absent(pod+"/containers/0/lifecycle"), op("add", pod+"/containers/0/lifecycle", `{"postStart":{"exec":{"command":["true"]}}}`)), "lifecycle does not exist"},
	{"null parent", deployment,
		list(op("add", "/metadata/annotations/a", `"b"`)),
		list(absent("/metadata/annotations"), op("add", "/metadata/annotations", `{"a":"b"}`)), "/metadata/annotations is null"},
	{"null item as parent", `{"a": [null, 1]}`,
		list(op("add", "/a/0/b", `1`)), list(absent("/a/0"), op("replace", "/a/0", `{"b":1}`)), "/a/0 is null"},
	{"append to a missing list, twice", deployment,
		list(op("add", pod+"/dnsConfig/options/-", `{"name":"a"}`), op("add", pod+"/dnsConfig/options/-", `{"name":"b"}`)),
		list(absent(pod+"/dnsConfig"), op("add", pod+"/dnsConfig", `{"options":[{"name":"a"}]}`), op("add", pod+"/dnsConfig/options/-", `{"name":"b"}`)), "dnsConfig does not exist"},
	{"first item of a missing list", `{}`, list(op("add", "/a/0", `1`)), list(absent("/a"), op("add", "/a", `[1]`)), "as a list"},
	{"a key that looks like an index", `{"apiVersion": "v1", "kind": "ConfigMap"}`,
		list(op("add", "/data/0", `"a"`)), list(absent("/data"), op("add", "/data", `{"0":"a"}`)), "as a map"},
	{"replace of an absent key", deployment,
		list(op("replace", "/spec/paused", `true`)), list(op("add", "/spec/paused", `true`)), "now an add"},
	{"replace below a missing parent", deployment,
		list(op("replace", "/spec/strategy/type", `"Recreate"`)), list(absent("/spec/strategy"), op("add", "/spec/strategy", `{"type":"Recreate"}`)), "now an add"},
	{"remove of an absent key", deployment, list(op("remove", "/metadata/annotations/a", "")), list(), "nothing to remove"},
	{"Knative's scale", knative,
		list(op("replace", "/spec/template/metadata/annotations/autoscaling.knative.dev/min-scale", `1`),
			op("add", "/spec/template/metadata/annotations/autoscaling.knative.dev/max-scale", `5`)),
		list(absent("/spec/template/metadata"), op("add", "/spec/template/metadata", `{"annotations":{"autoscaling.knative.dev/min-scale":"1"}}`),
			op("add", "/spec/template/metadata/annotations/autoscaling.knative.dev~1max-scale", `"5"`)), "is one key"},
	{"slash in every operation", deployment,
		list(op("test", "/metadata/labels/app.kubernetes.io/name", `"web"`),
			from("copy", "/metadata/labels/app.kubernetes.io/name", "/metadata/labels/a.io/b"),
			op("remove", "/metadata/labels/app.kubernetes.io/name", "")),
		list(op("test", "/metadata/labels/app.kubernetes.io~1name", `"web"`),
			from("copy", "/metadata/labels/app.kubernetes.io~1name", "/metadata/labels/a.io~1b"),
			op("remove", "/metadata/labels/app.kubernetes.io~1name", "")), "is one key"},
	{"slash in a resource name", deployment,
		list(op("add", pod+"/containers/0/resources/limits/nvidia.com/gpu", `1`)),
		list(absent(pod+"/containers/0/resources"), op("add", pod+"/containers/0/resources", `{"limits":{"nvidia.com/gpu":1}}`)), "is one key"},
	{"slash in a key that exists", widget,
		list(op("replace", "/spec/hosts/a/b", `2`)), list(op("replace", "/spec/hosts/a~1b", `2`)), "is one key"},
	{"slash in a custom kind's selector", widget,
		list(op("add", "/spec/selector/matchLabels/a.io/b", `"c"`)),
		list(absent("/spec/selector"), op("add", "/spec/selector", `{"matchLabels":{"a.io/b":"c"}}`)), "is one key"},
	{"bare tilde", `{}`, list(op("add", "/a~b", `1`)), list(op("add", "/a~0b", `1`)), `"~0"`},
	{"strings inside a value", deployment,
		list(op("add", pod+"/containers/-", `{"name":"c","args":[1.10,true],"env":[{"name":"A","value":9007199254740993}],"ports":[{"containerPort":80}]}`)),
		list(op("add", pod+"/containers/-", `{"name":"c","args":["1.10","true"],"env":[{"name":"A","value":"9007199254740993"}],"ports":[{"containerPort":80}]}`)), "wants a string"},
	{"a custom kind's metadata", widget,
		list(op("add", "/metadata/labels", `{"a":true}`), op("add", "/spec/worker/metadata/annotations/a", `1`), op("add", "/spec/size", `1`)),
		list(absent("/metadata/labels"), op("add", "/metadata/labels", `{"a":"true"}`), absent("/spec/worker"), op("add", "/spec/worker", `{"metadata":{"annotations":{"a":"1"}}}`), op("add", "/spec/size", `1`)), "wants a string"},
	{"a custom kind's pod", knative,
		list(op("add", pod+"/containers/0/env/-", `{"name":"A","value":1}`)),
		list(absent(pod+"/containers/0/env"), op("add", pod+"/containers/0/env", `[{"name":"A","value":"1"}]`)), "wants a string"},
	{"test of a label as a number", deployment,
		list(op("test", "/metadata/labels/rev", `7`)), list(op("test", "/metadata/labels/rev", `"7"`)), "wants a string"},
	{"test spelt otherwise", `{"a": [1, "\u003e"]}`,
		list(op("test", "/a", `[1.0,">"]`)), list(op("test", "/a", `[1,"\u003e"]`)), "compares text"},
	{"test of YAML, which the server escapes", `a: x > y`,
		list(op("test", "/a", `"x > y"`)), list(op("test", "/a", `"x \u003e y"`)), "compares text"},
	{"test for absence below a missing parent", `{}`, list(op("test", "/a/b", `null`)), list(op("test", "/a", `null`)), "/a does not exist"},
	{"copy to a missing parent", deployment,
		list(from("copy", "/metadata/labels", "/spec/template/metadata/labels")),
		list(absent("/spec/template/metadata"), op("add", "/spec/template/metadata", `{}`), from("copy", "/metadata/labels", "/spec/template/metadata/labels")), "added first"},
	{"move of an item into a later one", `{"a": [1, 2, {}]}`,
		list(from("move", "/a/0", "/a/1/b/-")),
		list(absent("/a/2/b"), op("add", "/a/2/b", `[]`), from("move", "/a/0", "/a/1/b/-")), "added first"},
	{"copy to a missing parent inside the source", `{"a": {"b": 1}}`,
		list(from("copy", "/a", "/a/c/d")), list(absent("/a/c"), op("add", "/a/c", `{"d":{"b":1}}`)), "written out"},
	{"move of a number to a label", deployment,
		list(from("move", "/spec/replicas", "/metadata/labels/n")),
		list(op("remove", "/spec/replicas", ""), op("add", "/metadata/labels/n", `"2"`)), "written out"},
	{"copy of the whole object", `{"a": 1}`, list(from("copy", "", "/b")), list(absent("/b"), op("add", "/b", `{"a":1}`)), "written out"},
	{"add at the root", `[]`, list(op("add", "", `[1]`)), list(op("test", "", `[]`), op("replace", "", `[1]`)), "now a replace"},
	{"add of a map that is not there", widget,
		list(op("add", "/metadata/annotations", `{"a":"b"}`)),
		list(absent("/metadata/annotations"), op("add", "/metadata/annotations", `{"a":"b"}`)), "fails rather than wipe"},
	{"add of null", widget,
		list(op("add", "/metadata/labels", `null`)), list(absent("/metadata/labels"), op("add", "/metadata/labels", `null`)), "fails rather than wipe"},
	{"add over labels", deployment,
		list(op("add", "/metadata", `{"labels":{"app":"new","a.io/b":"c"}}`)),
		list(op("add", "/metadata/labels/app", `"new"`), op("add", "/metadata/labels/a.io~1b", `"c"`)), "one by one"},
	{"add of an empty parent that is there", widget,
		list(op("add", "/spec/hosts", `{}`), op("add", "/spec/hosts/c", `2`)), list(op("add", "/spec/hosts/c", `2`)), "one by one"},
	{"add of a map with all that is there", `{"a": {"b": 1}}`,
		list(op("add", "/a", `{"b":2,"c":[]}`)), list(op("add", "/a/b", `2`), absent("/a/c"), op("add", "/a/c", `[]`)), "one by one"},
	{"add of a list with all that is there", `{"a": [1]}`,
		list(op("add", "/a", `[1,2]`)), list(op("test", "/a", `[1]`), op("add", "/a", `[1,2]`)), "fails rather than wipe"},
	{"move of a map into a later item", `{"a": [{}, {"b": 1}, {}]}`,
		list(from("move", "/a/0", "/a/1/b")), list(absent("/a/2/b"), from("move", "/a/0", "/a/1/b")), "fails rather than wipe"},
	{"negative and padded indices", `[1, 2, 3]`,
		list(op("remove", "/-1", ""), op("add", "/01", `0`)), list(op("remove", "/2", ""), op("add", "/1", `0`)), "not standard"},
	{"unknown members survive a mend", `{}`,
		`[{"why": "a", "op": "add", "value": 1, "path": "/a/b"}]`, list(absent("/a"), `{"why":"a","op":"add","value":{"b":1},"path":"/a"}`), "/a does not exist"},
	{"a YAML patch", deployment,
		"- op: add # why\r\n  path: /metadata/labels/n\r\n  value: 3\r\n", list(op("add", "/metadata/labels/n", `"3"`)), "wants a string"},
}

func TestMends(t *testing.T) {
	for _, test := range mends {
		t.Run(test.name, func(t *testing.T) {
			got, err := mend(test.object, test.patch)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(test.want, string(got.Patch)); diff != "" {
				t.Errorf("patch (-want +got):\n%s", diff)
			}
			if notes := strings.Join(got.Notes, "\n"); !strings.Contains(notes, test.says) || !strings.HasPrefix(notes, "operation 1 (") {
				t.Errorf("notes = %q, want a mend of operation 1 that says %q", notes, test.says)
			}
		})
	}
}

func TestParentThatAMendCreatesIsNotWipedByTheNextAdd(t *testing.T) {
	got, err := mend(`{"metadata": {}}`, list(
		op("add", "/metadata/annotations/a", `"x"`), op("add", "/metadata/annotations", `{}`), op("add", "/metadata/annotations", `{"b":"x"}`)))
	if err != nil {
		t.Fatal(err)
	}
	want := list(op("test", "/metadata/annotations", `null`), op("add", "/metadata/annotations", `{"a":"x"}`), op("add", "/metadata/annotations/b", `"x"`))
	if diff := cmp.Diff(want, string(got.Patch)); diff != "" {
		t.Errorf("patch (-want +got):\n%s", diff)
	}
}

func TestReplaceOfNullFollowsATest(t *testing.T) {
	replace := op("replace", "/metadata/annotations", `{"a":"x"}`)
	got, err := mend(`{"metadata": {"annotations": null}}`, list(replace))
	if want := list(op("test", "/metadata/annotations", `null`), replace); err != nil || string(got.Patch) != want {
		t.Errorf("got %s, %v; want %s", got.Patch, err, want)
	}
}

func TestSoundPatchIsUnchanged(t *testing.T) {
	tests := []struct{ name, object, patch string }{
		{"empty", deployment, `[ ]`},
		{"all six operations", deployment, `[{"op": "test", "path": "/spec/replicas", "value": 2, "why": {"n": 1.50}},
			{"op": "copy", "from": "/metadata/name", "path": "/metadata/labels/a~1b"}, {"path": "/spec/replicas", "op": "replace", "value": 3},
			{"op": "move", "from": "` + pod + `/containers/0", "path": "` + pod + `/containers/1"},
			{"op": "add", "path": "` + pod + `/containers/1/args/2", "value": "\u0063"}, {"op": "remove", "path": "/metadata/annotations"}]`},
		{"a quantity or port as a number", deployment,
			list(op("add", pod+"/containers/-", `{"resources":{"limits":{"cpu":1}},"livenessProbe":{"tcpSocket":{"port":80}}}`))},
		{"a map where labels would be", `{"metadata": {"labels": {"a": {}}}}`, list(op("add", "/metadata/labels/a/b", `1`))},
		{"a dash as a key", `{"a": {}}`, list(op("add", "/a/-", `1`))},
		{"add of an item", `{"c": [{"d": 1}]}`, list(op("add", "/c/0", `{}`))},
		{"add over what was tested", `{"a": {"b": 1}}`, list(op("test", "/a", `{"b":1}`), op("add", "/a", `{}`))},
		{"add after a remove", `{"a": {"b": 1}}`, list(op("remove", "/a", ""), op("add", "/a", `{}`))},
		{"replace of a parent", `{"a": {"b": 1}}`, list(op("replace", "/a", `{}`))},
		{"test for absence", `{}`, list(op("test", "/a", `null`))},
		{"Fleet's text", deployment, list(op("add", "/metadata/labels/p", `"${.PVC.namespace}/${.PVC.name}"`))},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := mend(test.object, test.patch)
			if err != nil || string(got.Patch) != test.patch || got.Notes != nil {
				t.Errorf("got %s, notes %q, error %v; want the same patch and no notes", got.Patch, got.Notes, err)
			}
		})
	}
}

func TestWarnsOfWhatKubernetesWillNotTake(t *testing.T) {
	for operation, want := range map[string]string{
		op("replace", "/spec/replica", `1`):                 `in /spec: unknown field "replica"; did you mean "replicas"?`,
		op("add", pod+"/dnsConfig/option/-", `{}`):          `in /spec/template/spec/dnsConfig: unknown field "option"; did you mean "options"?`,
		op("remove", "/metadata/lables/app", ""):            `in /metadata: unknown field "lables"; did you mean "labels"?`,
		from("copy", "/metadata/labels", "/spec/templte/a"): `in /spec: unknown field "templte"; did you mean "template"?`,
		op("replace", "/spec/replicas", `"3"`):              "Kubernetes wants an integer at /spec/replicas, not a string",
		op("add", pod+"/tolerations", `{"key":"a"}`):        "Kubernetes wants a list at /spec/template/spec/tolerations, not a map",
	} {
		got, err := mend(deployment, list(operation))
		if err != nil || !slices.Contains(got.Notes, "  warning: "+want) {
			t.Errorf("%s: got notes %q, error %v; want the warning %q", operation, got.Notes, err, want)
		}
	}
}

var refusals = []struct{ name, object, patch, want string }{
	{"index past the end", deployment, list(op("test", "/spec/replicas", `2`), op("add", pod+"/containers/3", `{}`)),
		"patch:3: operation 2 (add /spec/template/spec/containers/3): index 3 is past the end of /spec/template/spec/containers, which has length 2"},
	{"parent past the end", deployment, list(op("add", pod+"/containers/2/image", `"a"`)), "index 2 is past the end"},
	{"remove past the end", deployment, list(op("remove", pod+"/containers/2", "")), "index 2 is past the end"},
	{"remove from a missing list", deployment, list(op("remove", pod+"/volumes/0", "")), "index 0 is past the end"},
	{"second item of a missing list", deployment, list(op("add", pod+"/volumes/1", `{}`)), "index 1 is past the end"},
	{"field of an item that is not there", deployment, list(op("add", pod+"/volumes/0/name", `"a"`)), "index 0 is past the end"},
	{"replace in a missing list", deployment, list(op("replace", pod+"/volumes/0", `{}`)), "index 0 is past the end"},
	{"replace of the end", deployment, list(op("replace", pod+"/containers/-", `{}`)), "can only be added"},
	{"field of the end of a missing list", deployment, list(op("add", pod+"/volumes/-/name", `"a"`)), "a whole item can only be added"},
	{"an index or a key", widget, list(op("add", "/spec/ports/8080", `1`)), "8080 could be an index or a key"},
	{"name as an index", deployment, list(op("add", pod+"/containers/app/image", `"a"`)), `"app" is not an index`},
	{"name as an index into a missing list", deployment, list(op("add", pod+"/volumes/tmp", `{}`)), `"tmp" is not an index`},
	{"below a scalar", deployment, list(op("add", "/spec/replicas/a", `1`)), "/spec/replicas is a number"},
	{"below an absent scalar", deployment, list(op("add", "/spec/paused/a", `1`)), "/spec/paused is a single value"},
	{"failed test", deployment, list(op("test", "/spec/replicas", `3`)), "operation 1 (test /spec/replicas): the test fails: the value is 2, not 3"},
	{"test of a number as text", deployment, list(op("test", "/spec/replicas", `"2"`)), "the test fails"},
	{"test of a near integer", `{"a": 9007199254740993}`, list(op("test", "/a", `9007199254740992`)), "the test fails"},
	{"test of an absent key", deployment, list(op("test", "/spec/paused", `false`)), "/spec/paused does not exist"},
	{"test that no applier can make", `{"a": [null]}`, list(op("add", "/b", `1`), op("test", "/a", `[null]`)), "operation 2 (test /a): the JSON Patch library"},
	{"add over a list", deployment, list(op("add", pod+"/containers/0/args", `["b"]`)), "would wipe its item 0;"},
	{"add over a map", deployment, list(op("add", "/spec/template", `{"spec":{}}`)), "would wipe its spec/containers;"},
	{"add of null over a map", deployment, list(op("add", "/metadata/labels", `null`)), "would wipe its app, app.kubernetes.io/name, rev;"},
	{"add over a list in metadata", `{"metadata": {"finalizers": ["a"]}}`, list(op("add", "/metadata", `{"finalizers":["b"]}`)), "/metadata/finalizers exists"},
	{"copy over a map", deployment, list(from("copy", "/metadata/labels", "/spec/template")), "would wipe its spec;"},
	{"copy of nothing", deployment, list(from("copy", "/a", "/b")), "nothing to copy"},
	{"move into itself", deployment, list(from("move", "/spec", "/spec/a")), "into itself"},
	{"remove of everything", deployment, list(op("remove", "", "")), "whole object"},
	{"no leading slash", deployment, list(op("add", "spec/replicas", `1`)), "not a JSON Pointer"},
	{"unknown op", deployment, list(op("merge", "/a", `1`)), `"op" must be one of`},
	{"no value", deployment, list(op("add", "/a", "")), `"value" is missing`},
	{"no from", deployment, list(op("move", "/a", "")), `"from" must be a string`},
	{"not an operation", deployment, `[1]`, "operation 1: want a map"},
	{"a merge patch", deployment, `{"spec": {}}`, "a JSON Patch is a list of operations"},
	{"a scalar object", `1`, `[]`, "must be a map or a list"},
	{"YAML that changes its spelling", deployment, "- {op: add, path: /metadata/labels, value: {v: 1.10}}", "YAML reads 1.10 as 1.1; quote it"},
	{"too deep", `{}`, list(op("add", strings.Repeat("/a", maxPathDepth+1), `1`)), "levels deep"},
}

func TestRefusals(t *testing.T) {
	for _, test := range refusals {
		t.Run(test.name, func(t *testing.T) {
			if got, err := mend(test.object, test.patch); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %s, error %v; want an error with %q", got.Patch, err, test.want)
			}
		})
	}
}

func TestLimits(t *testing.T) {
	repeat := func(operation string, count int) string {
		return "[" + strings.Repeat(operation+",", count-1) + operation + "]"
	}
	for patch, want := range map[string]string{
		repeat(from("copy", "/a", "/a/-"), 64):        "copies more than 3 MiB",
		repeat(op("add", "/b", `1`), maxOperations+1): "more than 10000 operations",
		repeat(op("add", "/b/c", `1`), maxOperations): "once mended, the patch has more than 10000 operations",
	} {
		if _, err := mend(`{"a": [1]}`, patch); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
	}
}
