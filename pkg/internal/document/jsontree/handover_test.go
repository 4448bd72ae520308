package jsontree

import (
	"testing"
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
