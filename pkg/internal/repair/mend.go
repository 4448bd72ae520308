package repair

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// mend emits what takes the place of one operation.
func (m *mender) mend(o operation) error {
	if err := o.check(); err != nil {
		return err
	}
	if o.name() == opMove || o.name() == opCopy {
		return m.transfer(o)
	}
	to, err := m.locate(m.object, o.Get("path").Text(), o.name() == opAdd)
	if err != nil {
		return err
	}
	defer m.warnOfUnknownField(to)
	o = o.at("path", to.path)
	switch o.name() {
	case opRemove:
		return m.remove(o, to)
	case opTest:
		return m.test(o, to)
	}
	value, err := m.typedValue(o, to)
	if err != nil {
		return err
	}
	if o.name() == opReplace {
		return m.replace(o.with("value", value), to)
	}
	return m.add(o.with("value", value), to)
}

func (m *mender) remove(o operation, at place) error {
	switch {
	case len(at.path) == 0:
		return errors.New("the whole object cannot be removed")
	case at.value() != nil:
		m.emit(o, at.put(nil))
		return nil
	}
	m.explain("%s, so there is nothing to remove and the operation is left out", at.absence())
	return at.missingItem()
}

func (m *mender) replace(o operation, to place) error {
	value := o.Get("value")
	switch {
	case len(to.path) == 0 && !value.IsCollection():
		return fmt.Errorf("the whole object cannot become %s", value.Kind())
	case to.value() != nil:
		// A manifest's bare "annotations:" is null, and says nothing of what the live object has there.
		if to.value().IsNull() && to.mayWipe(value) {
			m.pin(to.path)
		}
		m.emit(o, to.put(value))
		return nil
	}
	if err := to.missingItem(); err != nil {
		return err
	}
	m.explain("there is no %s to replace, so it is now an add", show(to.path))
	return m.add(o.named(opAdd), to)
}

func (m *mender) add(o operation, to place) error {
	value := o.Get("value")
	first, whole := to.reach()
	if !whole {
		wrapped, err := to.wrap(value)
		if err != nil {
			return err
		}
		m.explain("%s, so it is added as %s with the value inside", to.absence(), wrapped.Kind())
		m.create(o, first.path, first, wrapped)
		return nil
	}
	if !to.isItem() && to.addsToMap(value) && !m.isMeantToOverwrite(to.path) {
		return m.addEachKey(o, to)
	}
	if err := m.protect(to, to.path, value); err != nil {
		return err
	}
	if len(to.path) == 0 {
		m.explain("the API server cannot add the whole object, so it is now a replace")
		return m.replace(o.named(opReplace), to)
	}
	m.emit(o, to.add(value))
	return nil
}

// create emits o to put value at a parent that is absent or null. path is
// where the parent is in the object as it stands.
func (m *mender) create(o operation, path jsontree.Pointer, parent place, value *jsontree.Node) {
	m.pin(path)
	if parent.isItem() {
		o = o.named(opReplace) // An add would go in beside the null item.
	}
	m.emit(o.at("path", path).with("value", value), parent.put(value))
	m.afterParent = true
}

// wrap returns value inside the parents that p lacks. A nil value leaves the
// innermost one empty.
func (p place) wrap(value *jsontree.Node) (*jsontree.Node, error) {
	for level := len(p.path) - 1; p.values[level].IsNull(); level-- {
		parent, token := p.path[:level], p.path[level]
		switch {
		case p.hints[level].isScalar():
			return nil, fmt.Errorf("%s is a single value in Kubernetes, so nothing can be below it", show(parent))
		case !p.needsList(level):
			value = jsontree.NewObject().With(jsontree.Member{Key: token, Value: value})
		case token != jsontree.End && !isIndex(token):
			return nil, fmt.Errorf("%s is a list in Kubernetes, and %.50q is not an index", show(parent), token)
		case token != jsontree.End && token != "0" && !p.hints[level].known():
			return nil, fmt.Errorf("%s does not exist, and %s could be an index or a key; add the whole list or map", show(parent), token)
		case token != jsontree.End && token != "0" || level < len(p.path)-1:
			return nil, pastTheEnd(token, parent, 0)
		case value == nil:
			value = jsontree.NewArray()
		default:
			value = jsontree.NewArray(value)
		}
	}
	return value, nil
}

// missingItem reports a path that goes through an item of a missing list.
func (p place) missingItem() error {
	for level, token := range p.path {
		if p.values[level].IsNull() && p.needsList(level) {
			return pastTheEnd(printable(token), p.path[:level], 0)
		}
	}
	return nil
}

// needsList reports whether the missing parent at a level is a list. The schema
// decides, and where it is silent, the token that follows.
func (p place) needsList(level int) bool {
	if p.hints[level].known() {
		return p.hints[level].Shape == kubeschema.List
	}
	return p.path[level] == jsontree.End || isIndex(p.path[level])
}

func isIndex(token string) bool {
	_, err := strconv.Atoi(token)
	return err == nil
}
