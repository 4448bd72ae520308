package kubeschema

import (
	"maps"
	"reflect"
	"slices"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	autoscalingv2 "k8s.io/api/autoscaling/v2"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	rbacv1 "k8s.io/api/rbac/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
)

// A builtinList is a list of objects with an identity that CRDs often copy, as
// Prometheus' does a pod's tolerations. The copy has the fields and seldom the keys.
type builtinList struct {
	name string
	list *Type
}

var builtinLists = sync.OnceValue(func() []builtinList {
	roots := []reflect.Type{
		reflect.TypeFor[corev1.PodSpec](),
		reflect.TypeFor[corev1.LimitRangeSpec](),
		reflect.TypeFor[corev1.NodeSpec](),
		reflect.TypeFor[corev1.ServiceSpec](),
		reflect.TypeFor[appsv1.StatefulSetSpec](),
		reflect.TypeFor[autoscalingv2.HorizontalPodAutoscalerSpec](),
		reflect.TypeFor[networkingv1.IngressSpec](),
		reflect.TypeFor[rbacv1.RoleBinding](),
	}
	finder := listFinder{seen: map[*Type]bool{}}
	for _, root := range roots {
		finder.search(FromGo(root))
	}
	return finder.lists
})

// listFinder collects the builtinLists below some types.
type listFinder struct {
	seen  map[*Type]bool
	lists []builtinList
}

func (f *listFinder) search(t *Type) {
	if f.seen[t] {
		return
	}
	f.seen[t] = true
	for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
		child := t.Child(name)
		// A pod's DNS options are left out. Many CRDs have options with a name and a
		// value that are nothing to do with DNS, and that may be given twice.
		if child.Identity != nil && child.Elem.Shape == Struct && name != "options" {
			f.lists = append(f.lists, builtinList{name, child})
		}
		if name != "metadata" && name != "status" {
			f.search(child)
			f.search(child.Item())
		}
	}
}

// withBuiltinIdentity returns a CRD's list with the identities and one-of groups
// of the built-in list that it is a copy of, or as it is if there is none.
func withBuiltinIdentity(name string, list *Type) *Type {
	if list.Item().Shape != Struct {
		return list
	}
	for _, builtin := range builtinLists() {
		if builtin.name == name && builtin.fits(list.Elem) {
			return borrow(list, builtin.list)
		}
	}
	for _, builtin := range builtinLists() {
		if builtin.fits(list.Elem) && builtin.isUnmistakable(list.Elem) {
			return borrow(list, builtin.list)
		}
	}
	return list
}

// fits reports whether a CRD's item has the list's keys, and resembles its items.
func (b builtinList) fits(item *Type) bool {
	for _, key := range b.list.Identity.Keys {
		if item.Fields[key.Path[0]] == nil {
			return false
		}
		if !key.Optional && !mayHold(item, fieldpath.Of(key.Path...)) {
			return false
		}
	}
	return resembles(item, b.list.Elem)
}

// isUnmistakable reports whether an item that fits has so many of the built-in
// item's fields that the list's name does not matter: at least two thirds of them.
func (b builtinList) isUnmistakable(item *Type) bool {
	known := b.list.Elem
	// Any reference to an object has the fields of a RoleBinding's subject.
	if known.Model == reflect.TypeFor[rbacv1.Subject]() {
		return false
	}
	// Two fields, such as a name and a value, could be anything.
	const fewestFields = 3
	shared := sharedFields(item, known)
	return shared >= fewestFields && shared*3 >= len(known.Fields)*2
}

// resembles reports whether a CRD's type could be a copy of a built-in one. The
// copy may be of another release, so one field in five may be unknown.
func resembles(crd, known *Type) bool {
	switch {
	case crd.Shape == Any, crd.Shape == Struct && len(crd.Fields) == 0 && known.Shape == Map:
		return true
	case known.Shape == Quantity, known.Shape == IntOrString:
		return crd.Shape == IntOrString || crd.Shape == String || crd.Shape == Int
	case crd.Shape != known.Shape:
		return false
	case crd.Elem != nil:
		return resembles(crd.Elem, known.Elem)
	}
	for name, field := range crd.Fields {
		if known.Fields[name] != nil && !resembles(field.Type, known.Child(name)) {
			return false
		}
	}
	unknown := len(crd.Fields) - sharedFields(crd, known)
	return unknown*5 <= len(crd.Fields)
}

func sharedFields(crd, known *Type) int {
	count := 0
	for name := range crd.Fields {
		if known.Fields[name] != nil {
			count++
		}
	}
	return count
}

// borrow returns a CRD's type with what decides how the built-in one merges. It adds
// less than overlay does: unlike a pod template, a lookalike might never become part
// of a Pod, so it is not held to the validation of Pods.
func borrow(crd, known *Type) *Type {
	if crd.Shape != known.Shape || (crd.Shape == List && crd.Elem.Shape != Struct) {
		return crd
	}
	return crd.with(func(t *Type) {
		t.OneOf = known.OneOf
		t.Variants = known.Variants
		t.Significant = known.Significant
		if t.Identity == nil && known.Identity != nil {
			// The CRD does not promise that the keys are there, or that they differ.
			t.Identity = &Identity{Keys: known.Identity.Keys, MayRepeat: known.Identity.MayRepeat, Loose: true}
		}
		if t.Elem != nil {
			t.Elem = borrow(t.Elem, known.Elem)
		}
		for name, field := range crd.Fields {
			t.Fields[name] = field.withType(borrow(field.Type, known.Child(name)))
		}
	})
}
