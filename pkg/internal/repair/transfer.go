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
	from, err := m.locate(m.object, o.Get("from").Text(), toRead)
	if err != nil {
		return err
	}
	value := from.value()
	if value == nil {
		return fmt.Errorf("there is nothing to %s: %s", o.name(), from.absence())
	}
	// The path is followed in target, which for a move is the object without the value.
	target := m.object
	if o.name() == opMove {
		if isBelow(o.Get("path").Text(), from.path) {
			return errors.New("a value cannot be moved into itself")
		}
		target = from.put(nil)
	} else {
		value, err = m.copyOf(value)
		if err != nil {
			return err
		}
	}
	to, err := m.locate(target, o.Get("path").Text(), toInsert)
	if err != nil {
		return err
	}
	defer m.warnOfUnknownField(to)
	o = o.at("from", from.path).at("path", to.path)

	typed, err := m.quote(value, to.hint(), to.path, noSpelling)
	if err != nil {
		return err
	}
	needsQuotes := typed != value
	involvesWholeObject := len(from.path) == 0 || len(to.path) == 0
	// A parent that is added first, inside what is being copied, would be copied too.
	_, parentsExist := to.firstGap()
	addsParentInSource := !parentsExist && isBelow(to.path.String(), from.path)
	if needsQuotes || involvesWholeObject || addsParentInSource {
		return m.spellOut(o, from, to, typed)
	}
	return m.transferInto(o, from, to, value)
}

func isBelow(pointer string, parent jsontree.Pointer) bool {
	return len(parent) == 0 || strings.HasPrefix(pointer, parent.String()+"/")
}

// copyOf returns value as an applier copies it, with <, > and & escaped. That matters
// to a later test of the copy, since the API server compares text.
func (m *mender) copyOf(value *jsontree.Node) (*jsontree.Node, error) {
	text := escapeHTML(compact(value))
	m.copiedBytes += len(text)
	if m.copiedBytes > maxCopiedBytes {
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
	first, parentsExist := to.firstGap()
	path := pathBefore(o, from, first)
	if parentsExist {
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

// pathBefore returns the path that to has before o runs. That differs only if o moves
// an item out of a list, and to leads through a later item of the same list: while
// the moved item is still there, that one's index is higher by one.
func pathBefore(o operation, from, to place) jsontree.Pointer {
	path := slices.Clone(to.path)
	if o.name() != opMove || !from.isItem() {
		return path
	}
	level := len(from.path) - 1
	throughSameList := level < len(path) && slices.Equal(from.path[:level], path[:level])
	if !throughSameList {
		return path
	}
	list := from.values[level]
	if index := slot(list, path[level]); index >= slot(list, from.path[level]) {
		path[level] = strconv.Itoa(index + 1)
	}
	return path
}
