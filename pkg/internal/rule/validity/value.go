package validity

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// value is a place in an object, which may be empty. It reads as the API server
// would validate it: zero values are dropped, and defaults are filled in.
type value struct {
	report *report
	t      *kubeschema.Type
	// node is what is there after the edits, and original what was there before them.
	node, original *jsontree.Node

	// A value is its parent's entry of this key or, in a list, its item at this index.
	parent *value
	key    string
	index  int
}

// get follows keys through maps.
func (v *value) get(keys ...string) *value {
	for _, key := range keys {
		v = &value{
			report:   v.report,
			t:        v.t.Child(key),
			node:     v.read(v.node, key),
			original: v.read(v.original, key),
			parent:   v,
			key:      key,
		}
	}
	return v
}

// read returns a key's value in parent, which is v's node or its original, as the API
// server would see it: an absent or dropped value is the field's default, or else nil.
func (v *value) read(parent *jsontree.Node, key string) *jsontree.Node {
	if parent == nil {
		return nil
	}
	t := v.t
	if t.Model != nil && !v.report.kind.Builtin {
		// A custom kind's template is stored as it is, but its Pods get the defaults.
		t = kubeschema.FromGo(t.Model)
	}
	if node := parent.Get(key); !t.Drops(key, node) {
		return node
	}
	if field := t.Fields[key]; field != nil && !field.Conditional {
		return field.Default
	}
	return nil
}

// items returns the items of a list, each paired with the original item that it came from.
func (v *value) items() []*value {
	origins := jsontree.Origins(v.original, v.node)
	items := make([]*value, len(origins))
	for i, origin := range origins {
		items[i] = v.item(i, origin)
	}
	return items
}

func (v *value) item(index int, original *jsontree.Node) *value {
	return &value{report: v.report, t: v.t.Item(), node: v.node.Items()[index], original: original, parent: v, index: index}
}

// visit calls a function for each value that a path of keys and [*] leads to.
func (v *value) visit(path fieldpath.Path, each func(*value)) {
	switch {
	case len(path) == 0:
		each(v)
	case path[0].Items():
		for _, item := range v.items() {
			item.visit(path[1:], each)
		}
	default:
		v.get(path[0].Key).visit(path[1:], each)
	}
}

// entries returns the entries of a map, or the fields of a struct.
func (v *value) entries() []*value {
	var entries []*value
	for _, m := range v.node.Members() {
		entries = append(entries, v.get(m.Key))
	}
	return entries
}

// each returns one field of each value.
func each(values []*value, keys ...string) []*value {
	fields := make([]*value, len(values))
	for i, v := range values {
		fields[i] = v.get(keys...)
	}
	return fields
}

// byText maps the text of each value to the value. Of several with one text, the last is kept.
func byText(values []*value) map[string]*value {
	filed := make(map[string]*value, len(values))
	for _, v := range values {
		filed[v.text()] = v
	}
	return filed
}

func (v *value) present() bool { return !v.node.IsNull() }
func (v *value) changed() bool { return !jsontree.Equal(v.node, v.original) }
func (v *value) text() string  { return v.node.Text() }
func (v *value) isTrue() bool  { return v.text() == "true" }
func (v *value) isFalse() bool { return v.text() == "false" }

// is reports whether the value has one of the texts.
func (v *value) is(texts ...string) bool { return slices.Contains(texts, v.text()) }

// blank reports whether the value is absent, an empty string or an empty list.
func (v *value) blank() bool {
	return v.node.Kind() != jsontree.Object && v.text() == "" && len(v.node.Items()) == 0
}

// integer is 0 if the value is absent.
func (v *value) integer() int64 {
	number, _ := strconv.ParseInt(v.text(), 10, 64)
	return number
}

// quantity is 0 if the value is absent. It is rounded as the API server rounds resources.
func (v *value) quantity() *resource.Quantity {
	quantity, _ := kubeschema.ParseQuantity(v.node)
	quantity.RoundUp(resource.Milli)
	return &quantity
}

// path returns where the value is.
func (v *value) path() fieldpath.Path {
	switch {
	case v.parent == nil:
		return nil
	case v.key == "" && v.parent.node.Kind() == jsontree.Array:
		return append(v.parent.path(), v.report.locator.Item(v.parent.t, v.parent.node, v.index))
	default:
		return append(v.parent.path(), fieldpath.Segment{Key: v.key})
	}
}
