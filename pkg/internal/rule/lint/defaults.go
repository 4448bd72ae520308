package lint

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// defaultedFirst warns of a default for a field that the API server has filled in by the time of admission.
func defaultedFirst(w write) string {
	if w.step.Action != rule.ActionDefault || w.InNewItem || w.Parent == nil || !w.isLeaf() {
		return ""
	}
	key := w.Key()
	field := w.Parent.Value.Type.Fields[key]
	switch {
	case field == nil:
		return ""
	case w.optionalParent() != "" && !allDefaulted(w.Parent.Value):
		// A map with more in it, such as a whole probe, is written in full where it is absent.
		return ""
	case !field.Defaulted && !field.FillsZero:
		return ""
	}

	fills := "the API server fills this in"
	if field.Default != nil {
		fills += " with " + kubeschema.Describe(field.Default)
	}
	if isOwnToKind(w.Parent.Value.Type, key) {
		fills += fmt.Sprintf(" for kind %s", w.kind)
	}
	outcome := "so default never finds it absent"
	switch {
	case field.Conditional:
		outcome = "in the objects that need it, and default then does not find it absent"
	case w.optionalParent() != "":
		outcome = fmt.Sprintf("wherever %s is present, and default then does not find it absent", w.optionalParent())
	}
	return fills + " before admission, " + outcome + "; use set, with a when to spare other values"
}

func allDefaulted(fragment *merge.Fragment) bool {
	for _, written := range fragment.Fields {
		if field := fragment.Type.Fields[written.Key]; field == nil || !field.Defaulted {
			return false
		}
	}
	return true
}

// isOwnToKind reports whether the same struct lacks the default in other kinds.
// A rule for both Pods and workloads then works on the templates.
func isOwnToKind(holder *kubeschema.Type, key string) bool {
	if holder.Model == nil || holder.Fields[key].FillsZero {
		return false
	}
	shared := kubeschema.FromGo(holder.Model).Fields[key]
	return shared == nil || !shared.Defaulted
}

// itemAddedFirst warns of a default for a list item that the API server adds
// itself, as it does a Pod's tolerations for a node that is not ready.
func itemAddedFirst(w write) string {
	if w.step.Action != rule.ActionDefault || w.InNewItem || w.optionalParent() != "" || w.Parent == nil || w.Value.Type.Identity == nil {
		return ""
	}
	field := w.Parent.Value.Type.Fields[w.Key()]
	if field == nil {
		return ""
	}
	identity := w.Value.Type.Identity
	for _, added := range field.Default.Items() {
		isSameItem := func(item *merge.Fragment) bool {
			keys, known := item.LiteralKeys(identity)
			return known && identity.Of(keys) == identity.Of(added)
		}
		if slices.ContainsFunc(w.Value.Items, isSameItem) {
			return fmt.Sprintf("the API server adds the item %s to a %s before admission, and default leaves an item that exists alone; use set",
				merge.ItemSegment(w.Value.Type, added), w.kind)
		}
	}
	return ""
}

// isAlwaysPresent reports whether every object that has the parent has the map at key too.
func isAlwaysPresent(parent *kubeschema.Type, key string) bool {
	// A CRD seldom gives spec a default, but an object without one is of no use.
	if key == "spec" {
		return true
	}
	field := parent.Fields[key]
	return field != nil && field.Default.Kind() == jsontree.Object && !field.Conditional
}
