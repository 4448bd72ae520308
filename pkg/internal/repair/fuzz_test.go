package repair

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/test/helpers/property"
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
// refuse, and keeps the meaning of what they accept, unless that wipes a map or a list.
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
			case err != nil && naiveErr == nil && !strings.Contains(err.Error(), "into itself") && !strings.Contains(err.Error(), "would wipe"):
				t.Fatalf("%s applies as it is, but: %v", patch, err)
			case err != nil:
				continue
			case naiveErr == nil && !jsontree.Equal(naive[0], result.Object):
				if strings.Contains(strings.Join(result.Notes, ""), "one by one") && isPartOf(naive[0], result.Object) {
					checkSettled(t, object, result)
					continue // From here on, the two patches would work on different objects.
				}
				t.Fatalf("%s gives %s, but mended gives %s", patch, naive[0].JSON(), result.Object.JSON())
			}
			checkSettled(t, object, result)
			kept = append(kept, next)
		}
	})
}

// isPartOf reports whether whole is part with, at most, further keys in its maps.
func isPartOf(part, whole *jsontree.Node) bool {
	if whole == nil || part.Kind() != whole.Kind() || part.Text() != whole.Text() {
		return false
	}
	for _, member := range part.Members() {
		if !isPartOf(member.Value, whole.Get(member.Key)) {
			return false
		}
	}
	return slices.EqualFunc(part.Items(), whole.Items(), isPartOf)
}

// TestMendedAddsKeepWhatTheyDidNotSee repairs a patch for a manifest, and applies it to
// a live object that has one more entry. The patch must fail or keep that entry.
func TestMendedAddsKeepWhatTheyDidNotSee(t *testing.T) {
	const (
		manifest = `{"labels":{"x":"x"},"a":{"labels":null,"b":[1]},"b":{}}`
		unseen   = `"unseen"`
	)
	tree, _ := jsontree.Parse([]byte(manifest))
	// Strings have keys of their own, since a field that is a string in one object is not a map in another.
	keys := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "labels"}), 1, 3)
	value := rapid.SampledFrom([]string{`null`, `{}`, `[]`, `[1,2]`, `{"x":"z"}`, `{"labels":{"y":"z"},"b":[1]}`})
	addition := rapid.Custom(func(t *rapid.T) string {
		return op(opAdd, jsontree.Pointer(keys.Draw(t, "path")).String(), value.Draw(t, "value"))
	})
	applied := 0
	property.Check(t, 3000, func(t *rapid.T) {
		result, err := mend(manifest, list(rapid.SliceOfN(addition, 1, 3).Draw(t, "operations")...))
		if err != nil {
			return
		}
		live := tree.Put(append(keys.Draw(t, "unseen at"), "theirs"), jsontree.NewString("unseen"))
		patched, err := applyV4(live.JSON(), result.Patch)
		if err != nil {
			return
		}
		applied++
		if !bytes.Contains(patched, []byte(unseen)) {
			t.Fatalf("%s turns %s into %s", result.Patch, live.JSON(), patched)
		}
	})
	if applied == 0 {
		t.Error("no patch applied, so nothing was checked")
	}
}
