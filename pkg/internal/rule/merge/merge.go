package merge

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// Merger writes fragments.
type Merger struct {
	// Overwrite makes it a set rather than a default.
	Overwrite bool
	// Prepend puts new list items first.
	Prepend bool
	// Evaluate returns an expression's result, or nil to write nothing.
	Evaluate func(*celenv.Expression) (*jsontree.Node, error)

	// Lists may be nil. Mergers that work on one object should share one.
	Lists *Lists
	// Replaced is set once a merge has overwritten or removed a value.
	Replaced bool
}

// Merge returns current with the fragment written into it, or current itself,
// which may be nil, if that changes nothing.
func (m *Merger) Merge(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	if f.Expr != nil {
		if !m.Overwrite && isOneValue(f.Type, current) {
			return current, nil // A default has nothing to write, so its expression is not run.
		}
		computed, err := m.compute(f)
		if err != nil {
			return nil, err
		}
		if computed == nil {
			return current, nil
		}
		f = computed
	}

	// One scalar can take the place of another, as a port's name can that of its number.
	bothScalars := f.Scalar != nil && current.IsScalar()
	if !current.IsNull() && f.Kind != current.Kind() && !bothScalars {
		return nil, fmt.Errorf("the rule has %s where the object has %s", f.Kind, current.Kind())
	}
	switch {
	case f.Kind == jsontree.Object:
		return m.object(f, current)
	case f.Kind == jsontree.Array && f.Type.Identity != nil:
		return m.keyedList(f, current)
	default:
		return m.leaf(f, current)
	}
}

// leaf merges a value that has no parts of its own to merge: a scalar, or a list without an identity.
func (m *Merger) leaf(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	if !m.Overwrite && !current.IsNull() {
		return current, nil
	}
	value, err := m.oneValue(f)
	if err != nil {
		return nil, err
	}
	if value == nil || f.Type.Same(value, current) {
		return current, nil
	}
	if !current.IsNull() {
		m.Replaced = true
	}
	return value, nil
}

// isOneValue reports whether a value is present, and has no parts to fill in.
func isOneValue(t *kubeschema.Type, value *jsontree.Node) bool {
	return t.Admits(value.Kind()) && (value.IsScalar() || value.Kind() == jsontree.Array && t.Identity == nil)
}

// ResultError says why an expression's result cannot be written. It may quote the result.
type ResultError struct{ error }

// compute evaluates f, and checks the result as a literal is checked at load.
// It returns nil if the expression gives nothing to write.
func (m *Merger) compute(f *Fragment) (*Fragment, error) {
	value, err := m.Evaluate(f.Expr)
	if value == nil || err != nil {
		return nil, err
	}
	var firstProblem error
	report := func(at jsontree.Pointer, problem error) {
		if firstProblem == nil {
			firstProblem = At(&ResultError{problem}, PathOf(f.Type, value, at)...)
		}
	}
	computed := Builder{Report: report}.Build(value, f.Type, nil)
	if firstProblem != nil {
		return nil, firstProblem
	}
	return computed, nil
}

// oneValue returns a scalar, or a list without an identity.
func (m *Merger) oneValue(f *Fragment) (*jsontree.Node, error) {
	if f.Kind == jsontree.Array && len(f.Items) == 0 {
		return emptyList, nil
	}
	if f.Literal != nil {
		return f.Literal, nil
	}
	items := make([]*jsontree.Node, 0, len(f.Items))
	for _, item := range f.Items {
		if item.Literal != nil {
			items = append(items, item.Literal) // Even if all its values are zero, it holds its place.
			continue
		}
		value, err := m.Merge(item, nil)
		if err != nil {
			return nil, At(err, fieldpath.Segment{})
		}
		if value != nil {
			items = append(items, value)
		}
	}
	if len(items) == 0 {
		return nil, nil
	}
	return jsontree.NewArray(items...), nil
}

func (m *Merger) object(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	// An absent map is made only if something is written into it. The exceptions are a
	// fragment that is {} itself, and a map that means something even when it is empty.
	if current.IsNull() && (len(f.Fields) == 0 || f.Type.Significant && f.Literal != nil) {
		current = emptyMap
	}
	if f.Type.OneOf != nil || f.Type.Variants != nil {
		return m.exclusive(f, current)
	}
	// Changes are batched, since each batch copies the map.
	var changes []jsontree.Member
	for _, field := range f.Fields {
		old := current.Get(field.Key)
		value, err := m.Merge(field.Value, old)
		if err != nil {
			return nil, At(err, fieldpath.Segment{Key: field.Key})
		}
		if isChange(f.Type, field.Key, old, value) {
			changes = append(changes, jsontree.Member{Key: field.Key, Value: value})
		}
	}
	return current.With(changes...), nil
}

// isChange reports whether a field's new value is worth writing. A zero value in
// place of an absent one is not, if the API server would only drop it again.
func isChange(t *kubeschema.Type, key string, old, value *jsontree.Node) bool {
	return value != old && (!old.IsNull() || !t.Drops(key, value))
}
