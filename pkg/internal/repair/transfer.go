package repair

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// transfer mends a move or a copy.
func (m *mender) transfer(o operation) error {
	from, err := m.locate(m.object, o.Get("from").Text(), false)
	if err != nil {
		return err
	}
	value, rest := from.value(), m.object
	if value == nil {
		return fmt.Errorf("there is nothing to %s: %s", o.name(), from.absence())
	}
	if o.name() == opMove {
		if isBelow(o.Get("path").Text(), from.path) {
			return errors.New("a value cannot be moved into itself")
		}
		rest = from.put(nil) // The path of a move is read once the value is out.
	} else if value, err = m.copyOf(value); err != nil {
		return err
	}
	to, err := m.locate(rest, o.Get("path").Text(), true)
	if err != nil {
		return err
	}
	defer m.warnOfUnknownField(to)
	o = o.at("from", from.path).at("path", to.path)

	typed, err := m.quote(value, to.hint(), to.path, func(jsontree.Pointer) string { return "" })
	if err != nil {
		return err
	}
	// Adding a parent inside what is being copied would change the copy.
	_, whole := to.reach()
	if typed != value || len(from.path) == 0 || len(to.path) == 0 || !whole && isBelow(to.path.String(), from.path) {
		return m.spellOut(o, from, to, typed)
	}
	return m.transferInto(o, from, to, value)
}

func isBelow(pointer string, parent jsontree.Pointer) bool {
	return len(parent) == 0 || strings.HasPrefix(pointer, parent.String()+"/")
}

// copyOf returns value as an applier copies it, which matters to a later test.
func (m *mender) copyOf(value *jsontree.Node) (*jsontree.Node, error) {
	text := escapeHTML(compact(value))
	if m.copied += len(text); m.copied > maxCopiedBytes {
		return nil, fmt.Errorf("the patch copies more than %d MiB, which the API server refuses", maxCopiedBytes>>20)
	}
	return jsontree.Parse(text)
}

func escapeHTML(text []byte) []byte {
	var escaped bytes.Buffer
	json.HTMLEscape(&escaped, text)
	return escaped.Bytes()
}

// spellOut emits an add of value, for what a move or copy cannot do.
func (m *mender) spellOut(o operation, from, to place, value *jsontree.Node) error {
	m.explain("the API server cannot do that with a %s, so the value is written out", o.name())
	if o.name() == opMove {
		m.emit(newOperation(opRemove, from.path), from.put(nil))
	}
	return m.add(o.named(opAdd).with("from", nil).with("value", value), to)
}

// transferInto emits a move or copy, after an add of any parents that it lacks.
func (m *mender) transferInto(o operation, from, to place, value *jsontree.Node) error {
	first, whole := to.reach()
	path := pathBefore(o, from, first)
	if whole {
		if err := m.protect(to, path, value); err != nil {
			return err
		}
		m.emit(o, to.add(value))
		return nil
	}
	empty, err := to.wrap(nil)
	if err != nil {
		return err
	}
	m.explain("%s, so it is added first, as %s", to.absence(), empty.Kind())
	filled, _ := to.wrap(value) // It fails only where wrap(nil) does.
	m.create(newOperation(opAdd, path), path, first, empty)
	m.emit(o, first.put(filled))
	return nil
}

// pathBefore returns the path that to has before o runs. A moved item is then
// still in its list, ahead of later items.
func pathBefore(o operation, from, to place) jsontree.Pointer {
	path, level := slices.Clone(to.path), len(from.path)-1
	if o.name() != opMove || !from.isItem() || level >= len(path) || !slices.Equal(from.path[:level], path[:level]) {
		return path
	}
	if list := from.values[level]; slot(list, path[level]) >= slot(list, from.path[level]) {
		path[level] = strconv.Itoa(slot(list, path[level]) + 1)
	}
	return path
}
