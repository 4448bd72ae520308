package yamlread

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// ItemsKey is the field of a List that has its objects.
const ItemsKey = "items"

// Objects returns the items of a List, and of the Lists within it. For any
// other document it returns the document itself. As in kubectl, an item of a
// PodList that does not say what it is, is a Pod.
func Objects(d Document) []Document {
	itemKind, isList := listItemKind(d.Value)
	if !isList {
		return []Document{d}
	}
	var objects []Document
	for i := range d.Value.Get(ItemsKey).Items() {
		item := d.At(ItemsKey, strconv.Itoa(i))
		if itemKind != "" && lacksType(item.Value) {
			item.asTyped = item.Value
			item.Value = item.Value.Put([]string{"apiVersion"}, d.Value.Get("apiVersion"))
			item.Value = item.Value.Put([]string{"kind"}, jsontree.NewString(itemKind))
		}
		objects = append(objects, Objects(item)...)
	}
	return objects
}

// listItemKind reports whether an object is a list of objects, and returns the kind
// of its items: Pod for a PodList, and "" for a plain List.
func listItemKind(object *jsontree.Node) (itemKind string, isList bool) {
	itemKind, endsInList := strings.CutSuffix(object.Get("kind").Text(), "List")
	if !endsInList {
		return "", false
	}
	items := object.Get(ItemsKey)
	// The name of a custom kind may end in List too, as AccessList does, but it has no items.
	if items == nil && itemKind != "" {
		return "", false
	}
	return itemKind, items.IsNull() || items.Kind() == jsontree.Array
}

func lacksType(item *jsontree.Node) bool {
	return item.Kind() == jsontree.Object && item.Get("apiVersion") == nil && item.Get("kind") == nil
}

// Location is an object's name and place. Unlike a Document, it keeps nothing else in memory.
type Location struct {
	File string
	Line int
	// Name is as Document.ObjectName returns it.
	Name string
}

// Locate is as in "web.yaml:12: Deployment shop/web".
func (l Location) Locate() string { return fmt.Sprintf("%s:%d: %s", l.File, l.Line, l.Name) }

// Location returns the name and the place of the object in a document.
func (d Document) Location() Location {
	return Location{File: d.File, Line: d.Line, Name: d.ObjectName()}
}

// Locate names the object in a document and its place, as in "web.yaml:12: Deployment shop/web".
func (d Document) Locate() string { return d.Location().Locate() }

// ObjectName names the object in a document for a person, as in "Deployment shop/web".
func (d Document) ObjectName() string {
	metadata := d.Value.Get("metadata")
	name := cmp.Or(metadata.Get("name").Text(), metadata.Get("generateName").Text(), "with no name")
	if namespace := metadata.Get("namespace").Text(); namespace != "" {
		name = namespace + "/" + name
	}
	return d.Value.Get("kind").Text() + " " + name
}
