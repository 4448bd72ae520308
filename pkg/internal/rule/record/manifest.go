package record

import (
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// manifests are what an object shows of the files that it was applied from. Each is
// the last applied configuration, or the fields of one manager with ownedWhole for every value.
//
// The API server notes who owns a field before it calls any webhook, so what a rule added is in none of them.
type manifests []*jsontree.Node

// manifestsOf returns an object's last applied configuration, and the fields of the
// managers that wrote it by one of the given operations.
func manifestsOf(object *jsontree.Node, operations ...metav1.ManagedFieldsOperationType) manifests {
	var found manifests
	lastApplied := object.Get("metadata", "annotations", corev1.LastAppliedConfigAnnotation).Text()
	if manifest, err := jsontree.Parse([]byte(lastApplied)); err == nil {
		found = append(found, manifest)
	}
	var chosen, others []*jsontree.Node
	for _, manager := range object.Get("metadata", "managedFields").Items() {
		switch operation := metav1.ManagedFieldsOperationType(manager.Get("operation").Text()); {
		case manager.Get("subresource") != nil:
		case slices.Contains(operations, operation):
			chosen = append(chosen, manager.Get("fieldsV1"))
		default:
			others = append(others, manager.Get("fieldsV1"))
		}
	}
	for _, fields := range chosen {
		for _, other := range others {
			fields = withoutLostItems(fields, other)
		}
		found = append(found, shapeOf(fields))
	}
	return found
}

// updatersOf returns the fields of the managers that create, replace or patch an object. It leaves out
// one that applies client-side, which goes on owning a removed field after its manifest has dropped it.
func updatersOf(object *jsontree.Node) manifests {
	var found manifests
	for _, manager := range object.Get("metadata", "managedFields").Items() {
		fields := shapeOf(manager.Get("fieldsV1"))
		isUpdater := manager.Get("operation").Text() == string(metav1.ManagedFieldsOperationUpdate)
		if isUpdater && fields.Get("metadata", "annotations", corev1.LastAppliedConfigAnnotation) == nil {
			found = append(found, fields)
		}
	}
	return found
}

// withoutLostItems returns a FieldsV1 set without the list items of which it has only the keys, and
// another manager has more. That is what an applier is left with once kubectl rollout undo has
// put an earlier item in the place of its own, and it does not mean that the user wants an empty one.
func withoutLostItems(fields, other *jsontree.Node) *jsontree.Node {
	var changes []jsontree.Member
	for _, m := range fields.Members() {
		if len(m.Value.Members()) == 0 || other.Get(m.Key) == nil {
			continue
		}
		rest := withoutLostItems(m.Value, other.Get(m.Key))
		if len(rest.Members()) == 0 || hasOnlyKeys(m.Key, rest) && !hasOnlyKeys(m.Key, other.Get(m.Key)) {
			rest = nil
		}
		changes = append(changes, jsontree.Member{Key: m.Key, Value: rest})
	}
	return fields.With(changes...)
}

// hasOnlyKeys reports whether an entry of a FieldsV1 set is a list item with no fields but those that name it.
func hasOnlyKeys(name string, fields *jsontree.Node) bool {
	text, isItem := strings.CutPrefix(name, "k:")
	if !isItem {
		return false
	}
	keys, _ := jsontree.Parse([]byte(text))
	isFurtherField := func(m jsontree.Member) bool { return m.Key != "." && keys.Get(strings.TrimPrefix(m.Key, "f:")) == nil }
	return !slices.ContainsFunc(fields.Members(), isFurtherField)
}

// ownedWhole stands for the value of a field that a manager owns, and of which its set names no part.
var ownedWhole = jsontree.NewObject()

// shapeOf turns a FieldsV1 set into a value with the same fields and list items.
func shapeOf(fields *jsontree.Node) *jsontree.Node {
	if len(fields.Members()) == 0 {
		return ownedWhole
	}
	var members []jsontree.Member
	var items []*jsontree.Node
	for _, m := range fields.Members() {
		switch prefix, rest, _ := strings.Cut(m.Key, ":"); prefix {
		case "f":
			members = append(members, jsontree.Member{Key: rest, Value: shapeOf(m.Value)})
		case "k":
			keys, _ := jsontree.Parse([]byte(rest))
			if item := shapeOf(m.Value); item.Kind() == jsontree.Object {
				items = append(items, item.With(keys.Members()...))
			}
		case "v":
			value, _ := jsontree.Parse([]byte(rest))
			items = append(items, value)
		}
	}
	if items != nil {
		return jsontree.NewArray(items...)
	}
	return jsontree.NewObject(members...)
}

// below returns what each of the manifests that has anything at a path has there.
func (m manifests) below(f *finder, t *kubeschema.Type, path ...fieldpath.Segment) manifests {
	var found manifests
	for _, manifest := range m {
		if _, value := f.get(t, manifest, path); !value.IsNull() {
			found = append(found, value)
		}
	}
	return found
}

// agreeingWith leaves out the manifests that have something else than a value. The object has
// been changed since those were applied, as by kubectl rollout undo, and they make no claim to it.
func (m manifests) agreeingWith(t *kubeschema.Type, value *jsontree.Node) manifests {
	return slices.DeleteFunc(slices.Clone(m), func(manifest *jsontree.Node) bool { return !contains(t, value, manifest) })
}

// ownWhole reports whether a manager owns a list or a map as one value, as it does tolerations and nodeSelector.
func (m manifests) ownWhole(t *kubeschema.Type) bool {
	isCollection := t.Shape == kubeschema.List || t.Shape == kubeschema.Map
	return isCollection && slices.Contains(m, ownedWhole)
}

// lack reports whether the manifests show that the user has no value at a path.
// They show nothing of what is inside an atomic value, or inside an item that they do not have.
func (m manifests) lack(f *finder, t *kubeschema.Type, path fieldpath.Path) bool {
	if len(m) == 0 {
		return false
	}
	for i, segment := range path {
		if m.ownWhole(t) {
			return false
		}
		m = m.below(f, t, segment)
		t, _ = f.child(t, nil, segment)
		if len(m) == 0 {
			return !slices.ContainsFunc(path[i:len(path)-1], fieldpath.Segment.Items)
		}
	}
	return false
}
