package gatekeeper

import (
	"fmt"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func readLocation(field draft.Field) location {
	parsed, err := parseLocation(field.Text())
	if err != nil {
		field.Malformed("this is not a location: " + err.Error())
		return nil
	}
	for _, s := range parsed {
		if s.key == "" || s.isKeyed() && strings.ContainsFunc(s.key, func(c rune) bool { return !isInWord(c) }) {
			field.Refuse(fmt.Sprintf("a rule's path cannot have the key %.40q there", s.key), byHand)
		}
	}
	return parsed
}

// byHand is the advice for a mutator that is valid, and that no rule is known to match exactly.
const byHand = "write the rule by hand"

func checkMetadataLocation(field draft.Field, l location) {
	keys, _ := l.path().Keys()
	if len(keys) != 3 || keys[0] != "metadata" || keys[1] != "labels" && keys[1] != "annotations" {
		field.Malformed(`AssignMetadata writes only one label or one annotation, such as metadata.labels."example.com/team"`)
	}
}

// checkOtherLocation refuses what Gatekeeper does, so that a mutator which never ran does not start to run as a rule.
func checkOtherLocation(kind string, field draft.Field, l location) {
	last := l.last()
	writesKey := len(l) > 1 && l[len(l)-2].isItems() && l[len(l)-2].key == last.key
	switch {
	case l[0].key == "metadata":
		field.Malformed("Gatekeeper lets only AssignMetadata write metadata")
	case last.isItems() && kind != assignKind:
		field.Malformed("Gatekeeper accepts no " + kind + " whose location ends in a list's items")
	case last.choice == everyItem:
		field.Malformed("Gatekeeper accepts no location that ends in *")
	case last.choice == itemByNumber:
		// It reads the numbers of a value as floats, and finds none of them equal to the location's integer.
		field.Malformed("Gatekeeper cannot assign a whole item that is chosen by a number")
	case writesKey && kind != modifySetKind:
		field.Malformed("Gatekeeper lets no mutator write the field by which it chooses items")
	}
}

// lookUp returns why no object of a type can have a value at the location, or nil.
func (l location) lookUp(t *kubeschema.Type) error {
	for i, s := range l {
		if s.isItems() {
			if !t.Admits(jsontree.Array) {
				return fmt.Errorf("%s is %s, and not a list", l[:i].path(), t.Shape)
			}
			t = t.Item()
		}
		if s.choice == everyItem {
			continue // Gatekeeper does not read the key of [key: *].
		}
		if !t.Admits(jsontree.Object) {
			return fmt.Errorf("%s is %s, and has no fields", l[:i].path(), t.Shape)
		}
		child, err := t.Lookup(s.key)
		switch {
		case err != nil:
			return err
		case !s.isItems():
			t = child
		case !child.Fits(s.keyValue()):
			return fmt.Errorf("%s: %w", s.key, child.Mismatch(s.keyValue()))
		}
	}
	return nil
}
