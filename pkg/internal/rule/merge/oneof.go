package merge

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// exclusive merges a map in which some fields exclude others. It writes them one
// at a time, since each decides what room the next has.
func (m *Merger) exclusive(f *Fragment, current *jsontree.Node) (*jsontree.Node, error) {
	t := f.Type
	for _, field := range f.Fields {
		old := current.Get(field.Key)
		if !m.Overwrite && old.IsNull() && rivalIn(t, field.Key, current) != "" {
			continue
		}
		value, err := m.Merge(field.Value, old)
		if err != nil {
			return nil, At(err, fieldpath.Segment{Key: field.Key})
		}
		written := current
		if isChange(t, field.Key, old, value) {
			written = current.With(jsontree.Member{Key: field.Key, Value: value})
		}
		// Beside its rival, an empty value only says that the rival is the one meant.
		if value.IsNull() || t.Drops(field.Key, value) && namesRival(f, field.Key) {
			current = written
			continue
		}
		alone := withoutRivals(t, field.Key, written)
		switch {
		case alone == written:
			current = written
		case m.Overwrite:
			current = alone
			m.Replaced = true
		default:
			// A default never removes what the user has, so it is not written at all.
		}
	}
	return current, m.checkVariants(f, current)
}

// checkVariants refuses to set a field beside a type that forbids it. Unlike a
// rival, the type cannot just be removed.
func (m *Merger) checkVariants(f *Fragment, merged *jsontree.Node) error {
	for key, needs := range f.Type.Variants {
		if m.Overwrite && f.Get(key) != nil && !merged.Get(key).IsNull() && rivalIn(f.Type, key, merged) != "" {
			return At(fmt.Errorf("this needs %s %s; set that too", kubeschema.Discriminator, needs), fieldpath.Segment{Key: key})
		}
	}
	return nil
}

// namesRival reports whether the fragment has a value for a field that key excludes.
func namesRival(f *Fragment, key string) bool {
	return slices.ContainsFunc(f.Type.Rivals(key), func(rival string) bool {
		other := f.Get(rival)
		return rival != key && other != nil && (other.Literal == nil || !f.Type.Drops(rival, other.Literal))
	})
}

// rivalIn names a field of the map that leaves no room for key.
func rivalIn(t *kubeschema.Type, key string, object *jsontree.Node) string {
	for _, rival := range t.Rivals(key) {
		if value := object.Get(rival); rival != key && !t.Drops(rival, value) {
			return rival
		}
	}
	if needs, ok := t.Variants[key]; ok {
		if has := object.Get(kubeschema.Discriminator); !has.IsNull() && has.Text() != needs {
			return kubeschema.Discriminator
		}
	}
	return ""
}

// withoutRivals removes the fields that key, which was just set, excludes.
func withoutRivals(t *kubeschema.Type, key string, object *jsontree.Node) *jsontree.Node {
	for _, rival := range t.Rivals(key) {
		if rival != key && !t.Drops(rival, object.Get(rival)) {
			object = object.With(jsontree.Member{Key: rival})
		}
	}
	if key == kubeschema.Discriminator {
		for variant, needs := range t.Variants {
			if object.Get(key).Text() != needs {
				object = object.With(jsontree.Member{Key: variant})
			}
		}
	}
	return object
}
