package record

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The ServiceAccount plugin runs again between the webhook's two calls. If a rule has removed
// a Pod's token volume, the plugin adds another, and to put the first back would give the Pod two.

// hasNewToken reports whether the part is a Pod with a token volume that no rule has added.
func (p *part) hasNewToken() bool {
	if p.kind.GroupKind != kubeschema.PodKind {
		return false
	}
	return slices.ContainsFunc(p.sent.Get("spec", "volumes").Items(), func(volume *jsontree.Node) bool {
		addsIt := func(edit Edit) bool {
			return slices.ContainsFunc(volumesIn(edit, edit.Value), func(added *jsontree.Node) bool {
				return added.Get("name").Text() == volume.Get("name").Text()
			})
		}
		return kubeschema.IsTokenVolume(volume) && !slices.ContainsFunc(p.record.Edits, addsIt)
	})
}

// removesToken reports whether an edit removed a token volume, and nothing else.
func removesToken(edit Edit) bool {
	removed := volumesIn(edit, edit.Was)
	return edit.removes() && len(removed) == 1 && kubeschema.IsTokenVolume(removed[0])
}

// volumesIn returns the volumes in one of an edit's values, which may be one of them or their whole list.
func volumesIn(edit Edit, value *jsontree.Node) []*jsontree.Node {
	switch {
	case value == nil || !startsWith(edit.Path, []string{"spec", "volumes"}):
		return nil
	case value.Kind() == jsontree.Array:
		return value.Items()
	default:
		return []*jsontree.Node{value}
	}
}
