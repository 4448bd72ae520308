package merge_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// A place names a type: it is a kind, followed by a path into that kind. Each
// case starts at a place, so that its objects need have only what matters.
type place string

const (
	pod       place = "Pod"
	metadata  place = "Pod.metadata"
	podSpec   place = "Pod.spec"
	container place = "Pod.spec.containers[*]"
	variable  place = "Pod.spec.containers[*].env[*]"
	volume    place = "Pod.spec.volumes[*]"
	strategy  place = "Deployment.spec.strategy"
)

var catalog = kubeschema.NewCatalog()

func (p place) kind(t *testing.T) *kubeschema.Kind {
	t.Helper()
	groupKinds, err := kubeschema.ParseKinds(parsePath(t, string(p))[0].Key)
	if err != nil {
		t.Fatal(err)
	}
	return catalog.Kind(groupKinds[0])
}

func (p place) valueType(t *testing.T) *kubeschema.Type {
	t.Helper()
	valueType := p.kind(t).Versions[0].Type
	for _, segment := range parsePath(t, string(p))[1:] {
		if segment.Items() {
			valueType = valueType.Item()
		} else {
			valueType = valueType.Child(segment.Key)
		}
	}
	return valueType
}

// absent stands in a case for a value that is not there, which differs from null.
const absent = ""

// parse reads one value in YAML's flow style, and keeps the order of its keys.
func parse(t *testing.T, text string) *jsontree.Node {
	t.Helper()
	if text == absent {
		return nil
	}
	documents, err := yamlread.ReadStrict("case", []byte("value: "+text))
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return documents[0].Value.Get("value")
}

func parsePath(t *testing.T, text string) fieldpath.Path {
	t.Helper()
	path, err := fieldpath.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func pathTexts(paths []fieldpath.Path) []string {
	var texts []string
	for _, path := range paths {
		texts = append(texts, path.String())
	}
	return texts
}

func wantValue(t *testing.T, got *jsontree.Node, want string) {
	t.Helper()
	if !jsontree.Equal(got, parse(t, want)) {
		t.Errorf("got\n  %s\nwant\n  %s", got.JSON(), want)
	}
}

// wantEdited is wantValue for the result of editing original. If nothing is to
// change, the result must be original itself: callers find edits by comparing pointers.
func wantEdited(t *testing.T, original, got *jsontree.Node, want string) {
	t.Helper()
	wantValue(t, got, want)
	if jsontree.Equal(got, original) && got != original {
		t.Error("nothing changed, but the result is a copy of the original")
	}
}

func wantTexts(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func wantError(t *testing.T, got error, want string) {
	t.Helper()
	if got == nil || got.Error() != want {
		t.Errorf("got the error\n  %v\nwant\n  %s", got, want)
	}
}

func compile(source string, want *kubeschema.Type) (*celenv.Expression, error) {
	return celenv.Compile(source, celenv.Scope{}, want)
}

// build returns the fragment of a rule that loads.
func build(t *testing.T, valueType *kubeschema.Type, text string) *merge.Fragment {
	t.Helper()
	builder := merge.Builder{
		Compile: compile,
		Report:  func(at jsontree.Pointer, err error) { t.Fatalf("%s does not load: %s: %v", text, at, err) },
	}
	return builder.Build(parse(t, text), valueType, nil)
}

// newDefault returns the Merger of a default step.
func newDefault(t *testing.T) *merge.Merger {
	evaluator := celenv.Evaluator{Budget: &celenv.Budget{}}
	return &merge.Merger{Evaluate: func(expression *celenv.Expression) (*jsontree.Node, error) {
		return evaluator.Value(t.Context(), expression, nil)
	}}
}

// newSet returns the Merger of a set step.
func newSet(t *testing.T) *merge.Merger {
	merger := newDefault(t)
	merger.Overwrite = true
	return merger
}

// mergeCase is an object and a fragment, and what default and set each make of the two.
type mergeCase struct {
	name         string
	at           place
	object       string
	fragment     string
	first        bool
	afterDefault string
	afterSet     string
}

func runMergeCases(t *testing.T, cases []mergeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name+"/default", func(t *testing.T) { c.check(t, newDefault(t), c.afterDefault) })
		t.Run(c.name+"/set", func(t *testing.T) { c.check(t, newSet(t), c.afterSet) })
	}
}

func (c mergeCase) check(t *testing.T, merger *merge.Merger, want string) {
	merger.Prepend = c.first
	fragment := build(t, c.at.valueType(t), c.fragment)
	object := parse(t, c.object)

	merged, err := merger.Merge(fragment, object)
	if err != nil {
		t.Fatal(err)
	}
	wantEdited(t, object, merged, want)

	// Rules run until they change nothing, so a second merge must not change more.
	again, err := merger.Merge(fragment, merged)
	if err != nil {
		t.Fatal(err)
	}
	wantEdited(t, merged, again, want)
}

// A step edits a value as a step of a rule does. The functions that compare two
// trees rely on what the trees share, so their cases make one from the other by steps.
type step func(t *testing.T, valueType *kubeschema.Type, value *jsontree.Node) *jsontree.Node

func setStep(fragment string) step     { return mergeStep(newSet, fragment) }
func defaultStep(fragment string) step { return mergeStep(newDefault, fragment) }

func mergeStep(newMerger func(*testing.T) *merge.Merger, fragment string) step {
	return func(t *testing.T, valueType *kubeschema.Type, value *jsontree.Node) *jsontree.Node {
		t.Helper()
		merged, err := newMerger(t).Merge(build(t, valueType, fragment), value)
		if err != nil {
			t.Fatal(err)
		}
		return merged
	}
}

func removeStep(path string) step {
	return func(t *testing.T, valueType *kubeschema.Type, value *jsontree.Node) *jsontree.Node {
		t.Helper()
		return merge.Remove(value, valueType, parsePath(t, path))
	}
}

func runSteps(t *testing.T, valueType *kubeschema.Type, value *jsontree.Node, steps []step) *jsontree.Node {
	t.Helper()
	for _, run := range steps {
		value = run(t, valueType, value)
	}
	return value
}
