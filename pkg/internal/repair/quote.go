package repair

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// typedValue returns the value of an operation with strings where Kubernetes wants them.
func (m *mender) typedValue(o operation, to place) (*jsontree.Node, error) {
	return m.quote(o.Get("value"), to.hint(), to.path, func(path jsontree.Pointer) string {
		return m.source.Spelling(slices.Concat(jsontree.Pointer{strconv.Itoa(m.index), "value"}, path[len(to.path):]))
	})
}

// quote turns numbers and booleans into strings wherever h wants one, and warns of
// other wrong types. spelling tells how the scalar at a path was typed, if it was.
func (m *mender) quote(value *jsontree.Node, h hint, path jsontree.Pointer, spelling func(jsontree.Pointer) string) (*jsontree.Node, error) {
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
	var err error
	members, items := slices.Clone(value.Members()), slices.Clone(value.Items())
	for i, member := range members {
		if members[i].Value, err = m.quote(member.Value, h.child(member.Key), append(path, member.Key), spelling); err != nil {
			return nil, err
		}
	}
	for i, item := range items {
		token := strconv.Itoa(i)
		if items[i], err = m.quote(item, h.item(), append(path, token), spelling); err != nil {
			return nil, err
		}
	}
	return value.With(members...).WithItems(items), nil
}
