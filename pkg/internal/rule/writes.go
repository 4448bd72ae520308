package rule

import (
	"iter"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// Write is a value in the object that a step writes or removes. A fragment is one
// Write, with another below it for each of its fields and items.
type Write struct {
	// Value is the part of the fragment that is written. It is nil if the value is removed.
	Value *merge.Fragment
	// Parent is nil for a whole fragment, and for a removal.
	Parent *Write
	// InNewItem is set in and below a list item that the fragment itself brings.
	InNewItem bool
	// InUnknownItem is set if that item cannot be told from others until the rule runs.
	InUnknownItem bool

	// path and at go on from those of Parent. Whole paths would take memory that
	// grows with a fragment's depth times its size.
	path  fieldpath.Path
	at    jsontree.Pointer
	below []*Write
}

// Path returns the value's place in the object.
func (w *Write) Path() fieldpath.Path {
	var path fieldpath.Path
	for _, write := range w.ancestry() {
		path = append(path, write.path...)
	}
	return slices.Clip(path)
}

// At returns the place in the Mutation that asks for the write.
func (w *Write) At() jsontree.Pointer {
	var at jsontree.Pointer
	for _, write := range w.ancestry() {
		at = append(at, write.at...)
	}
	return slices.Clip(at)
}

// ancestry returns the writes from the top of the fragment down to w.
func (w *Write) ancestry() []*Write {
	var writes []*Write
	for ; w != nil; w = w.Parent {
		writes = append(writes, w)
	}
	slices.Reverse(writes)
	return writes
}

// Key returns the value's key in the fragment, or "" if it is a list item or has no Parent.
func (w *Write) Key() string {
	if w.Parent == nil {
		return ""
	}
	return w.path[0].Key
}

// All yields w and then the writes below it, each before its own parts.
func (w *Write) All() iter.Seq[*Write] {
	return func(yield func(*Write) bool) { w.walk(yield) }
}

func (w *Write) walk(yield func(*Write) bool) (goOn bool) {
	if !yield(w) {
		return false
	}
	for _, part := range w.below {
		if !part.walk(yield) {
			return false
		}
	}
	return true
}

// mayChange reports whether the write may change the value at keys, which lead on from Parent.
func (w *Write) mayChange(keys []string) bool {
	for _, segment := range w.path {
		switch {
		case len(keys) == 0:
			return true
		case segment.Items():
			// The keys pass over list items, so none is used up here.
		case segment.Key == keys[0]:
			keys = keys[1:]
		default:
			return false
		}
	}
	// A removal takes all that is below it, and an expression may give anything there.
	if len(keys) == 0 || w.Value == nil || w.Value.Expr != nil {
		return true
	}
	return slices.ContainsFunc(w.below, func(part *Write) bool { return part.mayChange(keys) })
}

// MayChange reports whether the step may write or remove the value at keys, or a part
// of it. The keys lead from the top of the object, and pass over list items.
func (s *Step) MayChange(keys []string) bool {
	return slices.ContainsFunc(s.Writes, func(write *Write) bool { return write.mayChange(keys) })
}

// MayWrite is MayChange for all of the plan's steps but those that remove.
func (p *Plan) MayWrite(keys []string) bool {
	return slices.ContainsFunc(p.Steps, func(step *Step) bool { return step.Action != ActionRemove && step.MayChange(keys) })
}

// MayTouchKey reports whether the step names, or may compute, a map key that passes a test.
func (s *Step) MayTouchKey(test func(key string) bool) bool {
	for _, top := range s.Writes {
		for write := range top.All() {
			if slices.ContainsFunc(write.path.MapKeys(), test) || write.mayComputeKeys() {
				return true
			}
		}
	}
	return false
}

func (w *Write) mayComputeKeys() bool {
	if w.Value == nil || w.Value.Expr == nil {
		return false
	}
	return w.Value.Type.Admits(jsontree.Object) || w.Value.Type.Admits(jsontree.Array)
}

// stepWrites returns the Writes of a step, whose default, set or remove is at actionAt in the Mutation.
func stepWrites(step *Step, actionAt jsontree.Pointer) []*Write {
	var writes []*Write
	for _, target := range step.Paths {
		self := step.SelfPath(target)
		for i, path := range step.Remove {
			writes = append(writes, &Write{path: self.Join(path...), at: place(actionAt, strconv.Itoa(i))})
		}
		if step.Fragment != nil {
			whole := &Write{Value: step.Fragment, path: self, at: actionAt}
			whole.addParts()
			writes = append(writes, whole)
		}
	}
	return writes
}

func (w *Write) addParts() {
	for _, field := range w.Value.Fields {
		w.addPart(field.Value, fieldpath.Segment{Key: field.Key}, field.Key).addParts()
	}
	for i, item := range w.Value.Items {
		segment, known := itemSegment(w.Value.Type.Identity, item)
		part := w.addPart(item, segment, strconv.Itoa(i))
		part.InNewItem = true
		part.InUnknownItem = w.InUnknownItem || !known
		part.addParts()
	}
}

func (w *Write) addPart(value *merge.Fragment, segment fieldpath.Segment, token string) *Write {
	part := &Write{
		Value: value, Parent: w, InNewItem: w.InNewItem, InUnknownItem: w.InUnknownItem,
		path: fieldpath.Path{segment}, at: jsontree.Pointer{token},
	}
	w.below = append(w.below, part)
	return part
}

// itemSegment returns a segment that tests every key of an item. If a key is computed, it returns [*].
func itemSegment(identity *kubeschema.Identity, item *merge.Fragment) (segment fieldpath.Segment, known bool) {
	keys, known := item.LiteralKeys(identity)
	if !known {
		return fieldpath.Segment{}, false
	}
	for _, key := range identity.Keys {
		segment.Tests = append(segment.Tests, fieldpath.Test{Field: key.Path, Value: key.Of(keys)})
	}
	return segment, true
}

// overlap reports whether one path starts with the other.
func overlap(a, b []string) bool {
	shared := min(len(a), len(b))
	return slices.Equal(a[:shared], b[:shared])
}
