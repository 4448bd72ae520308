package jsontree

import (
	"bytes"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestATreeIsHandedOverOnce(t *testing.T) {
	const text = `{"a":1}`
	tree := parse(t, text)
	ctx := HandOver(t.Context(), tree)
	if first, err := TakeOrParse(ctx, []byte(text)); err != nil || first != tree {
		t.Errorf("the first caller got another tree, and %v", err)
	}
	if second, err := TakeOrParse(ctx, []byte(text)); err != nil || second == tree || !Equal(second, tree) {
		t.Errorf("the second caller got %s and %v, want a tree of its own", second.JSON(), err)
	}
}

// A Mutator may edit the request before it calls the engine.
func TestATreeOfOtherTextIsNotTaken(t *testing.T) {
	const edited = `{"a":2}`
	got, err := TakeOrParse(HandOver(t.Context(), parse(t, `{"a":1}`)), []byte(edited))
	if err != nil || string(got.JSON()) != edited {
		t.Errorf("got %s and %v, want %s", got.JSON(), err, edited)
	}
}

func TestParseNextSplitsOnlyAShortMap(t *testing.T) {
	long := `{"a":"` + strings.Repeat("x", eagerBytes) + `"}`
	for text, wantSplit := range map[string]bool{`{"a":{"b":1}}`: true, `[0,0,0]`: false, long: false} {
		decoder := jsontext.NewDecoder(bytes.NewBufferString("[1, " + text + "]"))
		for range 2 {
			if _, err := decoder.ReadToken(); err != nil {
				t.Fatal(err)
			}
		}
		tree, err := ParseNext(decoder)
		if err != nil {
			t.Fatal(err)
		}
		if tree.folded == wantSplit || string(tree.Source()) != text {
			t.Errorf("%.20s: got %.20s, split: %t", text, tree.Source(), !tree.folded)
		}
	}
}
