package repair

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// An add, a move or a copy overwrites whatever is at its path. The patch may well be
// repaired for a manifest and then sent to a live object that has more, such as the
// annotations that a controller wrote. So a map is added key by key where one exists,
// and anything else that could wipe a map or a list follows a test of what was seen there.

// maxNamed is how many lost entries an error names.
const maxNamed = 5

// mayWipe reports whether writing value at p could overwrite a map or a list.
func (p place) mayWipe(value *jsontree.Node) bool {
	// An item goes in beside the others, and what is a single value here is one in any version of the object.
	if p.isItem() || p.value().IsScalar() {
		return false
	}
	return !p.value().IsNull() || !value.IsScalar()
}

// isSettled reports whether the operation just before leaves no doubt about what is at path, in
// any object that it applies to. That is so if it tested or wrote that path or a parent of it,
// or removed that very path.
func (m *mender) isSettled(path jsontree.Pointer) bool {
	if len(m.output) == 0 {
		return false
	}
	last := m.output[len(m.output)-1]
	lastPath := last.Get("path").Text()
	switch last.name() {
	case opMove, opCopy:
		return false // Its value comes from the object.
	case opRemove:
		return lastPath == path.String() // Below a removed item is the next item.
	default:
		return strings.HasPrefix(path.String()+"/", lastPath+"/")
	}
}

// isMeantToOverwrite reports whether it is the patch's author who has just settled path.
func (m *mender) isMeantToOverwrite(path jsontree.Pointer) bool {
	return m.isSettled(path) && !m.afterParent
}

// addsToMap reports whether an add of value at p can only mean to add its keys to the map that is
// there, and not to drop that map's other keys. That is so in metadata, which many writers share,
// for an empty value, which is the usual way to make sure of a parent, and if nothing would be lost.
func (p place) addsToMap(value *jsontree.Node) bool {
	if p.value().Kind() != jsontree.Object || value.Kind() != jsontree.Object {
		return false
	}
	isMetadata := slices.Contains([]string{"metadata", "labels", "annotations"}, p.hint().key)
	isEmpty := len(value.Members()) == 0
	return isMetadata || isEmpty || lostFrom(p.value(), value, "") == nil
}

// addEachKey emits an add for each key of o's value, into the map at to.
func (m *mender) addEachKey(o operation, to place) error {
	m.explain("%s exists, so the keys are added to it one by one; to overwrite it, use replace", show(to.path))
	for _, member := range o.Get("value").Members() {
		path := append(slices.Clone(to.path), member.Key)
		below, err := m.locate(m.object, path.String(), toInsert)
		if err != nil {
			return err
		}
		if err := m.add(o.at("path", path).with("value", member.Value), below); err != nil {
			return err
		}
	}
	return nil
}

// protect refuses to write value at to if that would drop a part of what is there, and
// otherwise emits a test of it. path is where to is in the object as it stands.
func (m *mender) protect(to place, path jsontree.Pointer, value *jsontree.Node) error {
	if !to.mayWipe(value) || m.isMeantToOverwrite(path) {
		return nil
	}
	lost := lostFrom(to.value(), value, "")
	if len(lost) > maxNamed {
		lost = append(lost[:maxNamed], fmt.Sprintf("and %d more", len(lost)-maxNamed))
	}
	if len(lost) > 0 {
		return fmt.Errorf("%s exists, and this would wipe its %s; to keep what is there, add below it, and to overwrite it, use replace or remove it first",
			show(to.path), printable(strings.Join(lost, ", ")))
	}
	m.emitTest(path)
	return nil
}

// emitTest emits a test that fails on an object which has something else at path than this one has.
func (m *mender) emitTest(path jsontree.Pointer) {
	if m.isSettled(path) {
		return
	}
	seen := m.object
	for _, token := range path {
		seen = seen.Child(token)
	}
	if seen == nil {
		seen = jsontree.NewNull() // To the API server, a test for null also holds for an absent key.
	}
	m.explain("a test comes first, so that the patch fails rather than wipe what a live object may have at %s", show(path))
	m.emit(newOperation(opTest, path).with("value", seen), m.object)
}

// lostFrom names the keys and items of old that value does not have.
func lostFrom(old, value *jsontree.Node, prefix string) (lost []string) {
	for _, member := range old.Members() {
		if kept := value.Get(member.Key); kept != nil {
			lost = append(lost, lostFrom(member.Value, kept, prefix+member.Key+"/")...)
		} else {
			lost = append(lost, prefix+member.Key)
		}
	}
	kept := make(map[string]bool, len(value.Items()))
	for _, item := range value.Items() {
		kept[canonical(item)] = true
	}
	for i, item := range old.Items() {
		if !kept[canonical(item)] {
			lost = append(lost, "item "+prefix+strconv.Itoa(i))
		}
	}
	return lost
}
