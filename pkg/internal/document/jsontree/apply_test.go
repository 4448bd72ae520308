package jsontree_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

func applyPatch(t *testing.T, document *jsontree.Node, patch string) (*jsontree.Node, error) {
	t.Helper()
	edits, err := jsontree.EditsOf(parseText(t, patch))
	if err != nil {
		t.Fatal(err)
	}
	return jsontree.Apply(document, edits...)
}

func parseText(t *testing.T, text string) *jsontree.Node {
	t.Helper()
	node, err := jsontree.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func TestApply(t *testing.T) {
	const document = `{"a":[1,{"b":2}]}`
	for patch, want := range map[string]string{
		`[]`:                                     document,
		`[{"op":"add","path":"/a/0","value":0}]`: `{"a":[0,1,{"b":2}]}`,
		`[{"op":"add","path":"/a/-","value":null}]`:                                  `{"a":[1,{"b":2},null]}`,
		`[{"op":"add","path":"/a","value":0}]`:                                       `{"a":0}`,
		`[{"op":"add","path":"/x~1y","value":0}]`:                                    `{"a":[1,{"b":2}],"x/y":0}`,
		`[{"op":"remove","path":"/a/0"},{"op":"remove","path":"/a/0/b"}]`:            `{"a":[{}]}`,
		`[{"op":"replace","path":"","value":[]},{"op":"add","path":"/0","value":1}]`: `[1]`,

		`[{"op":"replace","path":"/b","value":0}]`:                  "cannot replace /b: the document has no such place",
		`[{"op":"remove","path":"/a/-"}]`:                           "cannot remove /a/-: the document has no such place",
		`[{"op":"add","path":"/a/3","value":0}]`:                    "cannot add /a/3: the document has no such place",
		`[{"op":"add","path":"/a/0/b","value":0}]`:                  "cannot add /a/0/b: the document has no such place",
		`[{"op":"remove","path":"/a"},{"op":"remove","path":"/a"}]`: "cannot remove /a: the document has no such place",
	} {
		edited, err := applyPatch(t, parseText(t, document), patch)
		got := string(edited.JSON())
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%s\ngot  %s\nwant %s", patch, got, want)
		}
	}
}

func TestItemsArePairedThroughEdits(t *testing.T) {
	original := parseText(t, `[{"name":"a"},{"name":"b"},{"name":"c"}]`)
	a, b, c := original.Items()[0], original.Items()[1], original.Items()[2]
	renamed := b.Put([]string{"name"}, jsontree.NewString("x"))
	edited := original.WithItems([]*jsontree.Node{renamed, parseText(t, `{"name":"b"}`), c, a})

	isSameNode := cmp.Comparer(func(x, y *jsontree.Node) bool { return x == y })
	if got := jsontree.Origins(original, edited); !cmp.Equal(got, []*jsontree.Node{b, nil, c, a}, isSameNode) {
		t.Errorf("got the origins %s", jsontree.NewArray(got...).JSON())
	}
	if diff := cmp.Diff([]jsontree.Pair{{Before: 1, After: 0}, {Before: 2, After: 2}}, jsontree.Survivors(original, edited)); diff != "" {
		t.Errorf("survivors of an edit (-want +got):\n%s", diff)
	}
	replaced := parseText(t, string(edited.JSON()))
	if diff := cmp.Diff([]jsontree.Pair{{Before: 1, After: 1}, {Before: 2, After: 2}}, jsontree.Survivors(original, replaced)); diff != "" {
		t.Errorf("survivors in another list (-want +got):\n%s", diff)
	}
}
