package lint

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// write is one value of a step's fragment, as it lands in one kind.
type write struct {
	rule *rule.Rule
	kind *kubeschema.Kind
	step *rule.Step
	// at is the value's place in the rule, and path its place in an object.
	at            jsontree.Pointer
	path          fieldpath.Path
	value, parent *merge.Fragment
	// inNewItem is set below a list item that the fragment itself brings, and
	// vague if that item cannot be told from others until the rule runs.
	inNewItem, vague bool
	// optionalParent is the nearest key above the value, within the fragment, that an object may lack.
	optionalParent string
	// choice, if set, is the member of a one-of group that is compared in place of the value.
	choice string
}

func writesOf(r *rule.Rule) (writes []write) {
	for _, kind := range r.Kinds {
		for i, step := range planOf(r, kind).Steps {
			if step.Action == rule.ActionRemove {
				continue
			}
			at := append(stepPointer(i), verb(step))
			for _, target := range step.Paths {
				top := write{rule: r, kind: kind, step: step, at: at, path: target.Path.Join(step.Each...), value: step.Fragment}
				writes = top.collect(writes)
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

func verb(step *rule.Step) string {
	if step.Action == rule.ActionSet {
		return "set"
	}
	return "default"
}

// collect appends w and the writes below it.
func (w write) collect(writes []write) []write {
	writes = append(writes, w)
	for _, field := range w.value.Fields {
		below := w.below(field.Key, fieldpath.Segment{Key: field.Key}, field.Value)
		if key := w.key(); key != "" && !isAlwaysPresent(w.parent.Type, key) {
			below.optionalParent = key
		}
		writes = below.collect(writes)
	}
	for i, item := range w.value.Items {
		segment, known := identify(w.value.Type.Identity, item)
		below := w.below(strconv.Itoa(i), segment, item)
		below.inNewItem, below.vague = true, w.vague || !known
		writes = below.collect(writes)
	}
	return writes
}

func (w write) below(token string, segment fieldpath.Segment, value *merge.Fragment) write {
	w.at, w.path = append(slices.Clip(w.at), token), w.path.Join(segment)
	w.parent, w.value = w.value, value
	return w
}

// key returns the value's key in the fragment, or "" if it is a list item or the whole fragment.
func (w write) key() string {
	if w.parent == nil {
		return ""
	}
	return w.path[len(w.path)-1].Key
}

// identify returns a segment that tests every key of an item, if all are literal.
func identify(identity *kubeschema.Identity, item *merge.Fragment) (segment fieldpath.Segment, known bool) {
	keys, known := literalKeys(identity, item)
	if !known {
		return segment, false
	}
	for _, key := range identity.Keys {
		segment.Tests = append(segment.Tests, fieldpath.Test{Field: key.Path, Value: key.Of(keys)})
	}
	return segment, true
}

// literalKeys returns the fields of an item that hold its keys, if none is computed.
func literalKeys(identity *kubeschema.Identity, item *merge.Fragment) (keys *jsontree.Node, known bool) {
	if identity == nil || len(identity.Keys) == 0 || item.Expr != nil {
		return nil, false
	}
	for _, key := range identity.Keys {
		field := item.Get(key.Path[0])
		if field == nil {
			continue
		}
		if field.Literal == nil {
			return nil, false
		}
		keys = keys.Put(key.Path[:1], field.Literal)
	}
	return keys, true
}

// isLeaf reports whether the value is written whole rather than merged.
func (w write) isLeaf() bool {
	return w.value.Expr != nil || w.value.Scalar != nil || w.value.Kind == jsontree.Array && w.value.Type.Identity == nil
}
