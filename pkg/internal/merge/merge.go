package merge

import (
	"cmp"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/expr"
	"github.com/kubegraft/kubegraft/pkg/internal/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// Merger writes fragments.
type Merger struct {
	// Overwrite makes it a set rather than a default.
	Overwrite bool
	// Prepend puts new list items first.
	Prepend bool
	// Evaluate returns an expression's result, or nil to write nothing.
	Evaluate func(*expr.Expression) (*jsontree.Node, error)
}

// Merge returns current with the fragment written into it, or current itself,
// which may be nil, if that changes nothing.
func (m *Merger) Merge(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	if f.Expr != nil {
		if !m.Overwrite && isOneValue(f.Type, current) {
			return current, nil
		}
		computed, err := m.compute(f)
		if computed == nil {
			return current, err
		}
		f = computed
	}
	switch {
	case !current.IsNull() && f.Kind != current.Kind() && (f.Scalar == nil || !current.IsScalar()):
		return nil, fmt.Errorf("the rule has %s where the object has %s", f.Kind, current.Kind())
	case f.Kind == jsontree.Object:
		return m.object(f, current)
	case f.Kind == jsontree.Array && f.Type.Identity != nil:
		return m.keyedList(f, current)
	case !m.Overwrite && !current.IsNull():
		return current, nil
	}
	value, err := m.oneValue(f)
	if value == nil || f.Type.Same(value, current) {
		return current, err
	}
	return value, nil
}

// isOneValue reports whether a value is present, and has no parts to fill in.
func isOneValue(t *schema.Type, value *jsontree.Node) bool {
	return t.Admits(value.Kind()) && (value.IsScalar() || value.Kind() == jsontree.Array && t.Identity == nil)
}

// compute evaluates f, and checks the result as a literal is checked at load.
func (m *Merger) compute(f *Fragment) (*Fragment, error) {
	value, err := m.Evaluate(f.Expr)
	if value == nil || err != nil {
		return nil, err
	}
	computed := Builder{Report: func(at jsontree.Pointer, problem error) {
		err = cmp.Or(err, At(problem, PathOf(f.Type, value, at)...))
	}}.Build(value, f.Type, nil)
	if err != nil {
		return nil, err
	}
	return computed, nil
}

// oneValue returns a scalar, or a list without an identity.
func (m *Merger) oneValue(f *Fragment) (*jsontree.Node, error) {
	if f.Scalar != nil {
		return f.Scalar, nil
	}
	items := make([]*jsontree.Node, 0, len(f.Items))
	for _, item := range f.Items {
		value, err := m.Merge(item, nil)
		if err != nil {
			return nil, At(err, fieldpath.Segment{})
		}
		if value == nil && item.Literal != nil {
			value = item.Literal // All zero values, but it holds its place.
		}
		if value != nil {
			items = append(items, value)
		}
	}
	if len(items) == 0 && len(f.Items) > 0 {
		return nil, nil
	}
	return jsontree.NewArray(items...), nil
}

func (m *Merger) object(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	if len(f.Fields) == 0 && current.IsNull() {
		return f.Literal, nil
	}
	// Changes are batched, since each batch copies the map.
	var changes []jsontree.Member
	exclusive := f.Type.OneOf != nil || f.Type.Variants != nil
	for _, field := range f.Fields {
		old := current.Get(field.Key)
		if exclusive && !m.Overwrite && old.IsNull() && rivalIn(f.Type, field.Key, current) != "" {
			continue
		}
		value, err := m.Merge(field.Value, old)
		if err != nil {
			return nil, At(err, fieldpath.Segment{Key: field.Key})
		}
		if value != old && (!old.IsNull() || !f.Type.Drops(field.Key, value)) {
			changes = append(changes, jsontree.Member{Key: field.Key, Value: value})
		}
		if exclusive {
			current, changes = current.With(changes...), nil
			if m.Overwrite && !value.IsNull() {
				current = withoutRivals(f.Type, field.Key, current)
			}
		}
	}
	return current.With(changes...), nil
}

// rivalIn names a field of the map that leaves no room for key.
func rivalIn(t *schema.Type, key string, object *jsontree.Node) string {
	for _, rival := range t.Rivals(key) {
		if value := object.Get(rival); rival != key && !t.Drops(rival, value) {
			return rival
		}
	}
	if needs, ok := t.Variants[key]; ok {
		if has := object.Get(schema.Discriminator); !has.IsNull() && has.Text() != needs {
			return schema.Discriminator
		}
	}
	return ""
}

// withoutRivals removes the fields that key, which was just set, excludes.
func withoutRivals(t *schema.Type, key string, object *jsontree.Node) *jsontree.Node {
	for _, rival := range t.Rivals(key) {
		if rival != key && !t.Drops(rival, object.Get(rival)) {
			object = object.With(jsontree.Member{Key: rival})
		}
	}
	if key == schema.Discriminator {
		for variant, needs := range t.Variants {
			if object.Get(key).Text() != needs {
				object = object.With(jsontree.Member{Key: variant})
			}
		}
	}
	return object
}
