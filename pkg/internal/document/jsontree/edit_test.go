package jsontree

import (
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/kubegraft/kubegraft/test/helpers/property"
)

// Versions of a large map share memory, so an edit of any one, not only of the
// latest, must leave the others as they were.
func TestVersionsOfALargeMapStayApart(t *testing.T) {
	property.Check(t, 200, func(t *rapid.T) {
		var node *Node
		model := map[string]string{}
		for i := range 2 * scanLimit {
			node, model[strconv.Itoa(i)] = node.With(Member{strconv.Itoa(i), NewString("")}), ""
		}
		nodes, models := []*Node{node}, []map[string]string{model}
		for step := range 20 {
			from := rapid.IntRange(0, step).Draw(t, "from")
			key := strconv.Itoa(rapid.IntRange(2*scanLimit-2, 2*scanLimit+8).Draw(t, "key"))
			change, next := Member{Key: key}, maps.Clone(models[from])
			delete(next, key)
			if rapid.IntRange(0, 4).Draw(t, "keep") > 0 {
				change.Value, next[key] = NewInt(int64(step)), strconv.Itoa(step)
			}
			nodes, models = append(nodes, nodes[from].With(change)), append(models, next)
		}
		for i, after := range nodes {
			before := rapid.IntRange(0, len(nodes)-1).Draw(t, "before")
			patched := maps.Clone(models[before])
			for _, edit := range Diff(nodes[before], after) {
				delete(patched, edit.Path[0])
				if edit.Op != Remove {
					patched[edit.Path[0]] = edit.Value.Text()
				}
			}
			if !maps.Equal(models[i], after.Strings()) || !maps.Equal(models[i], patched) {
				t.Fatalf("version %d: %s\nby a diff: %s", i, cmp.Diff(models[i], after.Strings()), cmp.Diff(models[i], patched))
			}
		}
	})
}

func TestAListThatShiftsTooOftenIsReplaced(t *testing.T) {
	var items []*Node
	for i := range maxShifts + 2 {
		items = append(items, NewInt(int64(i)))
	}
	short, long := NewArray(items[0]), NewArray(items...)
	for name, test := range map[string]struct {
		list  *Node
		items []*Node
		edits int
		op    Op
	}{
		"added":            {short, items[:maxShifts+1], maxShifts, Add},
		"one more added":   {short, items, 1, Replace},
		"removed":          {long, items[:2], maxShifts, Remove},
		"one more removed": {long, items[:1], 1, Replace},
	} {
		before := NewObject(Member{"list", test.list})
		edits := Diff(before, before.With(Member{"list", test.list.WithItems(slices.Clone(test.items))}))
		if len(edits) != test.edits || edits[0].Op != test.op || test.op == Replace && len(edits[0].Value.Items()) != len(test.items) {
			t.Errorf("%s: %d edits: %.200s", name, len(edits), EncodePatch(edits))
		}
	}
}
