package record

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// With the names of every version, a request's memory would grow with its rules times its items.
func TestDifferKeepsNoEarlierVersionOfAList(t *testing.T) {
	set := &kubeschema.Type{Shape: kubeschema.List, Elem: kubeschema.Untyped, Identity: &kubeschema.Identity{}}
	own := jsontree.NewArray(jsontree.NewString("own"))
	var differ Differ
	var versions []weak.Pointer[jsontree.Node]
	before := own
	for i := range 5 {
		item := jsontree.NewString(fmt.Sprint("first-", i))
		after := before.WithItems(slices.Concat([]*jsontree.Node{item}, before.Items()))
		if edits := differ.Between(Author{}, set, own, before, after); len(edits) != 1 || edits[0].Value != item {
			t.Fatalf("got %v, want the one new item", edits)
		}
		versions = append(versions, weak.Make(after))
		before = after
	}
	runtime.GC()
	for i, version := range versions[:3] {
		if version.Value() != nil {
			t.Errorf("version %d is still held", i)
		}
	}
	runtime.KeepAlive(&differ)
}
