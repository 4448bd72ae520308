package kubeschema

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Pods are the maps in one object that hold a pod's metadata and spec: a Pod itself, a workload's
// template, or each of the templates that a custom kind has in its lists and in other places.
//
// They are numbered in the order of the kind's PodPaths, and then of the lists' items. Every method
// goes by those numbers, also in another form of the object, where a pod may have moved or gone.
// Each takes one walk through the object, so it should be called once for all the pods.
type Pods struct {
	paths   []fieldpath.Path
	t       *Type
	object  *jsontree.Node
	builtin bool
}

// Pods returns those of an object, which has the type t of some version of the kind.
func (k *Kind) Pods(t *Type, object *jsontree.Node) Pods {
	if !k.HasPod {
		return Pods{}
	}
	return Pods{paths: k.PodPaths, t: t, object: object, builtin: k.Builtin}
}

// Templates is Pods without the object itself, if that is a pod.
func (k *Kind) Templates(t *Type, object *jsontree.Node) Pods {
	pods := k.Pods(t, object)
	if len(pods.paths) > 0 && len(pods.paths[0]) == 0 {
		pods.paths = pods.paths[1:] // The shortest path comes first.
	}
	return pods
}

// PodsBelow returns the pods that some paths lead to from a part of a custom object.
func PodsBelow(paths []fieldpath.Path, t *Type, part *jsontree.Node) Pods {
	return Pods{paths: paths, t: t, object: part}
}

// IsPod reports whether a value at one of PodPaths is a pod. A custom kind's is one only if there are containers in it.
func (k *Kind) IsPod(value *jsontree.Node) bool { return k.HasPod && isPod(value, k.Builtin) }

func isPod(value *jsontree.Node, builtin bool) bool {
	return value.Kind() == jsontree.Object && (builtin || len(value.Get("spec", AppContainers).Items()) > 0)
}

// Nodes returns the pods as the object has them.
func (p Pods) Nodes() []*jsontree.Node { return p.In(p.object) }

// In returns what another form of the object has in the place of each pod. That is nil where it has nothing.
func (p Pods) In(form *jsontree.Node) []*jsontree.Node {
	// Most objects have one pod, and room for that can stay on the caller's stack.
	return p.AppendIn(make([]*jsontree.Node, 0, 1), form)
}

// AppendIn appends what In returns.
func (p Pods) AppendIn(found []*jsontree.Node, form *jsontree.Node) []*jsontree.Node {
	for _, path := range p.paths {
		found = p.appendBelow(found, path, p.t, p.object, form)
	}
	return found
}

func (p Pods) appendBelow(found []*jsontree.Node, path fieldpath.Path, t *Type, node, form *jsontree.Node) []*jsontree.Node {
	for len(path) > 0 && !path[0].Items() {
		key := path[0].Key
		path, t, node, form = path[1:], t.Child(key), node.Get(key), form.Get(key)
	}
	if len(path) == 0 {
		if isPod(node, p.builtin) {
			found = append(found, form)
		}
		return found
	}
	// The items get a slice of their own. To pass found down would move every caller's to the heap.
	var inItems []*jsontree.Node
	for i, index := range t.PairItems(node, form) {
		inItems = p.appendBelow(inItems, path[1:], t.Item(), node.Items()[i], itemAt(form, index))
	}
	return append(found, inItems...)
}

// Edit returns a form of the object with what edit makes of each pod, which it gets as In gives it. An
// absent pod can be brought back, but not a list item that it was in: what edit returns for that is dropped.
func (p Pods) Edit(form *jsontree.Node, edit func(number int, pod *jsontree.Node) *jsontree.Node) *jsontree.Node {
	number := 0
	editNext := func(pod *jsontree.Node) *jsontree.Node {
		number++
		return edit(number-1, pod)
	}
	for _, path := range p.paths {
		form = p.editBelow(path, p.t, p.object, form, editNext)
	}
	return form
}

func (p Pods) editBelow(path fieldpath.Path, t *Type, node, form *jsontree.Node, edit func(*jsontree.Node) *jsontree.Node) *jsontree.Node {
	switch {
	case len(path) == 0 && isPod(node, p.builtin):
		return edit(form)
	case len(path) == 0 || node.IsNull():
		return form
	case !path[0].Items():
		key := path[0].Key
		child := p.editBelow(path[1:], t.Child(key), node.Get(key), form.Get(key), edit)
		return form.With(jsontree.Member{Key: key, Value: child})
	}
	items := slices.Clone(form.Items())
	for i, index := range t.PairItems(node, form) {
		edited := p.editBelow(path[1:], t.Item(), node.Items()[i], itemAt(form, index), edit)
		if index != jsontree.Unpaired {
			items[index] = edited
		}
	}
	return form.WithItems(slices.DeleteFunc(items, func(item *jsontree.Node) bool { return item == nil }))
}

func itemAt(list *jsontree.Node, index int) *jsontree.Node {
	if index == jsontree.Unpaired {
		return nil
	}
	return list.Items()[index]
}

// PodPlace is where an object has one of its pods.
type PodPlace struct {
	// Path names one item of each list that it goes through. The caller must not change it.
	Path fieldpath.Path
	Type *Type
}

// Places returns where the object has each pod.
func (p Pods) Places() []PodPlace { return p.appendPlaces(make([]PodPlace, 0, 1)) }

func (p Pods) appendPlaces(places []PodPlace) []PodPlace {
	for _, path := range p.paths {
		places = p.appendPlacesBelow(places, path, 0, p.t, p.object)
	}
	return places
}

// appendPlacesBelow takes a path whose first segments, as many as depth, have led to node.
func (p Pods) appendPlacesBelow(places []PodPlace, path fieldpath.Path, depth int, t *Type, node *jsontree.Node) []PodPlace {
	for ; depth < len(path) && !path[depth].Items(); depth++ {
		t, node = t.Child(path[depth].Key), node.Get(path[depth].Key)
	}
	if depth == len(path) {
		if isPod(node, p.builtin) {
			places = append(places, PodPlace{Path: path, Type: t})
		}
		return places
	}
	var inItems []PodPlace
	for i, segment := range t.ItemSegments(node) {
		named := slices.Clone(path)
		named[depth] = segment
		inItems = p.appendPlacesBelow(inItems, named, depth+1, t.Item(), node.Items()[i])
	}
	return append(places, inItems...)
}
