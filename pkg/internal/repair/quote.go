package repair

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// spellingAt returns the scalar at a path of the object as the patch's author typed
// it, such as 1.10 or yes. It returns "" if that is not known or has quotes.
type spellingAt func(jsontree.Pointer) string

// noSpelling is for a value that comes from the object, and not from the patch.
func noSpelling(jsontree.Pointer) string { return "" }

// typedValue returns the value of an operation with strings where Kubernetes wants them.
func (m *mender) typedValue(o operation, to place) (*jsontree.Node, error) {
	valueInPatch := jsontree.Pointer{strconv.Itoa(m.index), "value"}
	spelling := func(path jsontree.Pointer) string {
		inValue := path[len(to.path):]
		return m.source.Spelling(slices.Concat(valueInPatch, inValue))
	}
	return m.quote(o.Get("value"), to.hint(), to.path, spelling)
}

// quote turns numbers and booleans into strings wherever h wants one, and warns of other wrong types.
func (m *mender) quote(value *jsontree.Node, h hint, path jsontree.Pointer, spelling spellingAt) (*jsontree.Node, error) {
	if h.Shape == kubeschema.String && value.IsScalar() && value.Kind() != jsontree.String {
		if typed := spelling(path); typed != "" && typed != value.Text() {
			return nil, fmt.Errorf("want a string at %s, but YAML reads %s as %s; quote it", show(path), typed, value.Text())
		}
		m.explain("Kubernetes wants a string at %s, so %s is now %q", show(path), value.Text(), value.Text())
		return jsontree.NewString(value.Text()), nil
	}
	if h.known() && !value.IsNull() && !h.Admits(value.Kind()) {
		m.note("warning", "Kubernetes wants %s at %s, not %s", h.Shape, show(path), value.Kind())
	}
	members := slices.Clone(value.Members())
	for i, member := range members {
		quoted, err := m.quote(member.Value, h.child(member.Key), append(path, member.Key), spelling)
		if err != nil {
			return nil, err
		}
		members[i].Value = quoted
	}
	items := slices.Clone(value.Items())
	for i, item := range items {
		quoted, err := m.quote(item, h.item(), append(path, strconv.Itoa(i)), spelling)
		if err != nil {
			return nil, err
		}
		items[i] = quoted
	}
	return value.With(members...).WithItems(items), nil
}
