package merge_test

import (
	"fmt"
	"testing"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// problemsIn returns what a builder reports of a fragment that was found at /set.
func problemsIn(t *testing.T, builder merge.Builder, valueType *kubeschema.Type, fragment string) []string {
	t.Helper()
	var problems []string
	builder.Report = func(at jsontree.Pointer, err error) { problems = append(problems, fmt.Sprintf("%s: %v", at, err)) }
	builder.Build(parse(t, fragment), valueType, jsontree.Pointer{"set"})
	return problems
}

func TestBuilderReportsProblems(t *testing.T) {
	cases := []struct {
		name     string
		at       place
		fragment string
		want     []string
	}{{
		name:     "every problem is reported, in the order of the fragment",
		at:       podSpec,
		fragment: `{dnsconfig: {}, hostname: null, priority: high}`,
		want: []string{
			`/set/dnsconfig: unknown field "dnsconfig"; did you mean "dnsConfig"?`,
			`/set/hostname: null is not a value; to delete a field, use remove`,
			`/set/priority: want an integer, got "high"`,
		},
	}, {
		name:     "a key that no label can have",
		at:       metadata,
		fragment: `{labels: {"a b": c}}`,
		want:     []string{`/set/labels/a b: "a b" is not a valid key: an optional domain and "/", then at most 63 letters, digits and inner "-", "_" or "."`},
	}, {
		name:     "a map where a list belongs",
		at:       container,
		fragment: `{env: {name: A}}`,
		want:     []string{`/set/env: want a list, got a map`},
	}, {
		name:     "a map of one key where a scalar belongs may be a misspelt expression",
		at:       container,
		fragment: `{image: {cel: "'a'"}}`,
		want:     []string{`/set/image: want a string, got a map; a computed value is written {$cel: ...}`},
	}, {
		name:     "an expression with another key",
		at:       metadata,
		fragment: `{labels: {$cel: "{}", a: b}}`,
		want:     []string{`/set/labels: $cel must be the only key of its map`},
	}, {
		name:     "an expression that is no string",
		at:       podSpec,
		fragment: `{priority: {$cel: 1}}`,
		want:     []string{`/set/priority: $cel wants an expression in a string, got 1; quote it`},
	}, {
		name:     "an expression of the wrong type",
		at:       podSpec,
		fragment: `{priority: {$cel: "true"}}`,
		want:     []string{`/set/priority: want an integer, but "true" gives bool`},
	}, {
		name:     "an item without its key",
		at:       container,
		fragment: `{env: [{name: A}, {value: b}]}`,
		want:     []string{`/set/env/1: an item of this list is known by its name, which is missing`},
	}, {
		name:     "a built-in list needs its keys even where they may repeat",
		at:       volume,
		fragment: `{secret: {items: [{key: a}]}}`,
		want:     []string{`/set/secret/items/0: an item of this list is known by its path, which is missing`},
	}, {
		name:     "a key may come from a computed parent",
		at:       "StatefulSet.spec",
		fragment: `{volumeClaimTemplates: [{metadata: {$cel: "{'name': 'data'}"}}]}`,
	}, {
		name:     "an item twice",
		at:       container,
		fragment: `{env: [{name: A, value: a}, {name: A, value: b}]}`,
		want:     []string{`/set/env/1: [name=A] is in this list twice`},
	}, {
		name:     "two members of a one-of group are one problem",
		at:       volume,
		fragment: `{emptyDir: {}, hostPath: {path: /tmp}}`,
		want:     []string{`/set/emptyDir: emptyDir and this hostPath exclude each other`},
	}, {
		name:     "a field beside a type that forbids it",
		at:       strategy,
		fragment: `{type: Recreate, rollingUpdate: {maxSurge: 1}}`,
		want:     []string{`/set/rollingUpdate: rollingUpdate and this type exclude each other`},
	}}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			wantTexts(t, problemsIn(t, merge.Builder{Compile: compile}, c.at.valueType(t), c.fragment), c.want...)
		})
	}
}

func TestBuilderRefusesAScalarThatYAMLHasChanged(t *testing.T) {
	spellings := map[string]string{"/set/labels/mode": "0644", "/set/labels/count": "3"}
	builder := merge.Builder{Spelling: func(at jsontree.Pointer) string { return spellings[at.String()] }}

	problems := problemsIn(t, builder, metadata.valueType(t), `{labels: {mode: 420, count: 3}}`)
	wantTexts(t, problems, `/set/labels/mode: want a string, but YAML reads 0644 as 420; quote it`)
}

// The value of a field that the cluster lacks is still checked, so that a rule's mistakes are the same on any cluster.
func TestBuilderReportsWhatTheClusterLacks(t *testing.T) {
	valueType := &kubeschema.Type{
		Shape: kubeschema.Struct,
		Fields: map[string]*kubeschema.Field{
			"size": {Type: &kubeschema.Type{Shape: kubeschema.Int}},
			"mode": {Type: &kubeschema.Type{Shape: kubeschema.String, Unavailable: map[string]string{"Fast": "no such value here"}}},
		},
		Unavailable: map[string]string{"size": "no such field here"},
	}
	wantTexts(t, problemsIn(t, merge.Builder{}, valueType, `{size: big, mode: Fast}`),
		`/set/size: no such field here`,
		`/set/size: want an integer, got "big"`,
		`/set/mode: no such value here`,
	)
}

func TestBuilderWritesAScalarAsTextWhereAStringIsWanted(t *testing.T) {
	fragment := build(t, metadata.valueType(t), `{labels: {count: 1, enabled: true}, generation: 1}`)
	wantValue(t, fragment.Literal, `{labels: {count: "1", enabled: "true"}, generation: 1}`)
}

func TestOnlyWhatHasNoComputedPartIsLiteral(t *testing.T) {
	fragment := build(t, container.valueType(t), `{command: [a], args: [b, {$cel: "'c'"}]}`)

	wantValue(t, fragment.Literal, absent)
	wantValue(t, fragment.Get("command").Literal, `[a]`)
	args := fragment.Get("args")
	wantValue(t, args.Literal, absent)
	wantValue(t, args.Items[0].Literal, `b`)
	if source := args.Items[1].Expr.Source; source != "'c'" {
		t.Errorf("the second item has the expression %s, want 'c'", source)
	}
	if image := fragment.Get("image"); image != nil {
		t.Errorf("got %v for a field that the fragment lacks, want nil", image)
	}
}
