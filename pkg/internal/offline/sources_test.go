package offline

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/kubegraft/kubegraft/pkg/engine"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/ruletest"
	"github.com/kubegraft/kubegraft/test/helpers/testenv"
)

// withSources returns a Mutator for in.yaml. Each text is a source of its own, in 0.yaml, 1.yaml and so on.
func withSources(t *testing.T, input string, state State, options Options, source func(path string) Sources, texts ...string) (*Mutator, error) {
	t.Chdir(t.TempDir())
	for i, text := range texts {
		path := fmt.Sprintf("%d.yaml", i)
		testenv.WriteFile(t, path, text)
		state.Sources = append(state.Sources, source(path))
	}
	inputs := []*yamledit.File{{Name: "in.yaml", Data: []byte(input)}}
	return NewMutator(t.Context(), ruletest.Compile(t), inputs, state, options)
}

func TestWhatALookupFinds(t *testing.T) {
	object := func(apiVersion, kind, metadata, value string) string {
		return fmt.Sprintf("---\napiVersion: %s\nkind: %s\nmetadata: {%s,\n  uid: %s}\n", apiVersion, kind, metadata, value)
	}
	settings := func(value string) string { return object("v1", "ConfigMap", "name: a", value) }
	key := func(apiVersion, kind, namespace string) engine.ObjectKey {
		return engine.ObjectKey{Kind: schema.FromAPIVersionAndKind(apiVersion, kind), Namespace: namespace, Name: "a"}
	}
	inDefault := key("v1", "ConfigMap", "default")
	widget := key("shop.example/", "Widget", "any")

	for name, test := range map[string]struct {
		input, namespace string
		given            []string
		key              engine.ObjectKey
		// want is the object's namespace and UID, or the start of an error.
		want  string
		notes recordedNotes
	}{
		"given":                {given: []string{settings("x")}, key: inDefault, want: "default x"},
		"among the input":      {input: settings("x"), key: inDefault, want: "default x"},
		"in a ResourceList":    {input: "kind: ResourceList\nitems: [{apiVersion: v1, kind: ConfigMap, metadata: {name: a, uid: x}}]", key: inDefault, want: "default x"},
		"in the namespace -n":  {given: []string{settings("x")}, namespace: "shop", key: key("v1", "ConfigMap", "shop"), want: "shop x"},
		"in another namespace": {given: []string{settings("x")}, key: key("v1", "ConfigMap", "shop"), want: "absent", notes: recordedNotes{"absent: ConfigMap shop/a"}},
		"an empty file":        {given: []string{"# None.\n"}, key: inDefault, want: "absent", notes: recordedNotes{"absent: ConfigMap default/a"}},
		"cluster-scoped":       {given: []string{object("v1", "Node", "name: a", "x")}, key: key("v1", "Node", ""), want: " x"},
		"of unknown scope":     {given: []string{object("shop.example/v1", "Widget", "name: a", "x")}, key: widget, want: " x"},
		"of unknown scope, in a namespace": {
			given: []string{object("shop.example/v1", "Widget", "name: a, namespace: shop", "x")},
			key:   widget, want: "absent", notes: recordedNotes{"absent: Widget any/a"},
		},
		"as Windows saves it": {
			given: []string{"\ufeff---\r\n---\r\napiVersion: v1\r\nkind: ConfigMapList\r\nitems:\r\n- metadata: {name: a,\r\n    uid: x}\r\n---\r\n"},
			key:   inDefault, want: "default x",
		},
		"twice alike": {
			given: []string{settings("x") + object("v1", "ConfigMap", "namespace: default, name: a", "x")},
			key:   inDefault, want: "default x",
		},
		"twice unlike": {
			given: []string{settings("x") + settings("z")},
			want:  "0.yaml:2: ConfigMap a and 0.yaml:7: ConfigMap a are the same object with different values",
		},
		"twice unlike in the input": {
			input: settings("x") + settings("z"),
			key:   inDefault, want: "in.yaml:2: ConfigMap a and in.yaml:7: ConfigMap a are the same object",
		},
		"the first source wins": {given: []string{settings("x"), settings("z")}, key: inDefault, want: "default x"},
		"a source wins over the input": {
			input: settings("z"), given: []string{settings("x")}, key: inDefault, want: "default x",
			notes: recordedNotes{"in.yaml:2: ConfigMap a: lookups do not find this object, but the different one at 0.yaml:2: ConfigMap a"},
		},
		"another version": {
			given: []string{object("autoscaling/v1", "HorizontalPodAutoscaler", "name: a", "x")},
			key:   key("autoscaling/v2", "HorizontalPodAutoscaler", "default"),
			want:  "0.yaml:2: HorizontalPodAutoscaler a has the version v1; give it with apiVersion autoscaling/v2",
		},
		"not an object": {given: []string{"- image: nginx\n"}, want: "0.yaml:1: this is a list, not a Kubernetes object"},
	} {
		t.Run(name, func(t *testing.T) {
			var notes recordedNotes
			asObjects := func(path string) Sources { return Sources{Objects: []string{path}} }
			m, err := withSources(t, test.input, State{DefaultNamespace: test.namespace}, Options{Notes: &notes}, asObjects, test.given...)
			var text []byte
			if err == nil {
				text, err = m.engineOptions().Objects.Get(t.Context(), test.key)
			}
			got := "absent"
			if err != nil {
				got = err.Error()
			} else if text != nil {
				found, err := jsontree.Parse(text)
				testenv.Must(t, err)
				got = found.Get("metadata", "namespace").Text() + " " + found.Get("metadata", "uid").Text()
			}
			if !strings.HasPrefix(got, test.want) {
				t.Errorf("got %q, want %q", got, test.want)
			}
			if diff := cmp.Diff(test.notes, notes); diff != "" {
				t.Errorf("notes: %s", diff)
			}
		})
	}
}

func TestANamespaceAmongTheObjectsIsThatOfItsObjects(t *testing.T) {
	state := State{DefaultNamespace: "shop", Sources: []Sources{{Objects: []string{"objects.yaml"}}}}
	checkScenarios(t, map[string]scenario{
		"for a selector": {
			rules: labelling(t, "namespaceSelector: {matchLabels: {tier: gold}}"),
			input: configMap, files: map[string]string{"objects.yaml": goldNamespace}, state: state,
			patches: []string{teamPatch},
		},
		"for opting out": {
			rules: labelling(t, ""),
			input: configMap, files: map[string]string{"objects.yaml": strings.Replace(goldNamespace, "gold", `"true"`, 1)}, state: state,
			options: Options{OptOutLabel: "tier"},
			patches: []string{noPatch},
		},
	})
}

// echoingRegistries gives each reference back as its digest.
type echoingRegistries struct{}

func (echoingRegistries) Ask(_ context.Context, queries []engine.ImageQuery) []engine.ImageAnswer {
	var answers []engine.ImageAnswer
	for _, query := range queries {
		answers = append(answers, engine.ImageAnswer{Digest: query.Reference})
	}
	return answers
}

func asImages(path string) Sources { return Sources{Images: []string{path}} }

var (
	digestA = "sha256:" + strings.Repeat("a", 64)
	digestB = "sha256:" + strings.Repeat("b", 64)
)

func TestWhatAFileSaysOfImages(t *testing.T) {
	own := "\ufeff- {image: nginx, digest: " + digestA + "}\r\n---\r\n---\r\n" +
		"- {image: 'index.docker.io/nginx:1@" + digestA + "', labels: {a: b}, annotations: {c: d}}\r\n"
	shared := "[{image: 'nginx:latest', digest: " + digestB + "}, {image: 'Registry.example:443/web', labels: {e: f}}]"
	m, err := withSources(t, "", State{}, Options{Notes: &recordedNotes{}, Registries: echoingRegistries{}}, asImages, own, shared, "")
	testenv.Must(t, err)

	answers := m.engineOptions().Registries.Ask(t.Context(), []engine.ImageQuery{
		{Reference: "docker.io/library/nginx:latest"},
		{Reference: "docker.io/library/nginx:2"},
		{Reference: "docker.io/library/nginx:1"},
		{Reference: "docker.io/library/nginx:latest", Part: engine.ImageLabels},
		{Reference: "docker.io/library/nginx:other@" + digestA, Part: engine.ImageAnnotations},
		{Reference: "registry.example/web:latest", Part: engine.ImageLabels},
		{Reference: "registry.example/web:latest"},
	})
	var got []string
	for _, answer := range answers {
		got = append(got, fmt.Sprintf("%s %v %v", answer.Digest, answer.Values, answer.Err))
	}
	want := []string{
		digestA + " map[] <nil>",
		"docker.io/library/nginx:2 map[] <nil>",
		digestA + " map[] <nil>",
		" map[a:b] <nil>",
		" map[c:d] <nil>",
		" map[e:f] <nil>",
		" map[] 1.yaml:1: Registry.example:443/web has no digest",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestABadFileOfImagesIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"image: nginx":                          "0.yaml:1: want a list of images",
		"- nginx":                               "0.yaml:1: want a map",
		"- {digest: x}":                         "image is missing",
		"- {image: nginx, label: {}}":           `cannot read "label"`,
		"- {image: nginx, labels: {v: 1.0}}":    `the value of "v" must be a string`,
		"- {image: Not An Image}":               "is not an image",
		"- {image: nginx, digest: 'sha256:ab'}": "64 hexadecimal digits",
		"- {image: nginx@" + digestA + ", digest: " + digestB + "}":                                   "one digest",
		"- {image: nginx, digest: " + digestA + "}\n- {image: nginx:latest, digest: " + digestB + "}": "0.yaml:2: docker.io/library/nginx:latest is described differently at 0.yaml:1",
	} {
		t.Run(want, func(t *testing.T) {
			_, err := withSources(t, "", State{}, Options{Notes: &recordedNotes{}}, asImages, text)
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v", err)
			}
		})
	}
}
