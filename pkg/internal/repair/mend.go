package repair

import (
	"errors"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// These name the last argument of locate: whether a path may end in a new place in a list.
const (
	toInsert = true
	toRead   = false
)

// mend emits what takes the place of one operation.
func (m *mender) mend(o operation) error {
	if err := o.check(); err != nil {
		return err
	}
	if o.name() == opMove || o.name() == opCopy {
		return m.transfer(o)
	}
	inserting := o.name() == opAdd
	to, err := m.locate(m.object, o.Get("path").Text(), inserting)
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
		// A bare "annotations:" in a manifest is null, but the object in the cluster may
		// have entries there, which this would wipe.
		if to.value().IsNull() && to.mayWipe(value) {
			m.emitTest(to.path)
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
	first, parentsExist := to.firstGap()
	if !parentsExist {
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
	m.emitTest(path)
	if parent.isItem() {
		o = o.named(opReplace) // An add would go in beside the null item.
	}
	m.emit(o.at("path", path).with("value", value), parent.put(value))
	m.afterParent = true
}
