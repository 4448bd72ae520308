package repair

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/test/property"
)

func FuzzPatch(f *testing.F) {
	for _, test := range mends {
		f.Add(test.object, test.patch)
	}
	for _, test := range refusals {
		f.Add(test.object, test.patch)
	}
	f.Fuzz(func(t *testing.T, object, patch string) {
		if result, err := mend(object, patch); err == nil {
			checkSettled(t, object, result)
		}
	})
}

// checkSettled checks that a mended patch needs no more mending, and so gives
// the same object under both appliers when it is read afresh.
func checkSettled(t rapid.TB, object string, first Result) {
	second, err := mend(object, string(first.Patch))
	if err != nil {
		t.Fatalf("the mended patch %s is refused: %v", first.Patch, err)
	}
	if !bytes.Equal(first.Patch, second.Patch) || !jsontree.Equal(first.Object, second.Object) {
		t.Fatalf("%s is mended again, to %s: %q", first.Patch, second.Patch, second.Notes)
	}
	for _, note := range first.Notes {
		if strings.ContainsAny(note, "\r\n") {
			t.Fatalf("note %q is not one line", note)
		}
	}
}

// TestRandomPatches holds repair to the appliers: it never proposes what they
// refuse, and keeps the meaning of what they accept.
func TestRandomPatches(t *testing.T) {
	token := rapid.SampledFrom([]string{"a", "a", "b", "c", "0", "0", "1", "2", "-", "-1"})
	pointer := rapid.Map(rapid.SliceOfN(token, 1, 4), func(p []string) string { return jsontree.Pointer(p).String() })
	value := rapid.SampledFrom([]string{`1`, `"x"`, `{}`, `[]`, `{"a":[1,{}]}`, `[{"b":2},[]]`})
	operation := rapid.Custom(func(t *rapid.T) string {
		name := rapid.SampledFrom(opNames).Draw(t, "op")
		if name == opMove || name == opCopy {
			return from(name, pointer.Draw(t, "from"), pointer.Draw(t, "path"))
		}
		return op(name, pointer.Draw(t, "path"), value.Draw(t, "value"))
	})
	const object = `{"a":[1,{"a":{},"b":null},[{}]],"b":{"a":"x","0":[]}}`
	tree, _ := jsontree.Parse([]byte(object))
	property.Check(t, 100, func(t *rapid.T) {
		// Operations with no single meaning are left out, or few patches would be long.
		var kept []string
		for _, next := range rapid.SliceOfN(operation, 20, 40).Draw(t, "operations") {
			patch := list(append(kept, next)...)
			result, err := mend(object, patch)
			naive, naiveErr := applyBoth(tree, []byte(patch))
			switch {
			case err != nil && strings.Contains(err.Error(), "library"):
				t.Fatalf("%s: %v", patch, err)
			case err != nil && naiveErr == nil && !strings.Contains(err.Error(), "into itself"):
				t.Fatalf("%s applies as it is, but: %v", patch, err)
			case err != nil:
				continue
			case naiveErr == nil && !jsontree.Equal(naive[0], result.Object):
				t.Fatalf("%s gives %s, but mended gives %s", patch, naive[0].JSON(), result.Object.JSON())
			}
			checkSettled(t, object, result)
			kept = append(kept, next)
		}
	})
}
