package lint

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// write is one value of a step's fragment, as it lands in one kind.
type write struct {
	*rule.Write
	rule *rule.Rule
	kind *kubeschema.Kind
	step *rule.Step
	path fieldpath.Path
	// choice, if set, is the member of a one-of group that is compared in place of the value.
	choice string
}

// writesOf returns all that a rule's default and set steps write.
func writesOf(r *rule.Rule) []write {
	var writes []write
	for _, kind := range r.Kinds {
		for _, step := range planOf(r, kind).Steps {
			if step.Action == rule.ActionRemove {
				continue
			}
			for _, top := range step.Writes {
				for w := range top.All() {
					writes = append(writes, write{Write: w, rule: r, kind: kind, step: step, path: w.Path()})
				}
			}
		}
	}
	return writes
}

// planOf returns the plan for the first version that the rule fits. It loads only if there is one.
func planOf(r *rule.Rule, kind *kubeschema.Kind) *rule.Plan {
	plans := r.Plans(kind.GroupKind)
	return plans[slices.IndexFunc(plans, func(plan *rule.Plan) bool { return plan.Err == nil })]
}

func stepPointer(index int) jsontree.Pointer {
	return jsontree.Pointer{"spec", "steps", strconv.Itoa(index)}
}

// isLeaf reports whether the value is written whole rather than merged.
func (w write) isLeaf() bool {
	isWholeList := w.Value.Kind == jsontree.Array && w.Value.Type.Identity == nil
	return w.Value.Expr != nil || w.Value.Scalar != nil || isWholeList
}

// optionalParent returns the nearest key above the value, within the fragment, of
// a map that an object may lack. It returns "" if there is none.
func (w write) optionalParent() string {
	for above := w.Parent; above != nil; above = above.Parent {
		isMap := len(above.Value.Fields) > 0
		if isMap && above.Key() != "" && !isAlwaysPresent(above.Parent.Value.Type, above.Key()) {
			return above.Key()
		}
	}
	return ""
}
