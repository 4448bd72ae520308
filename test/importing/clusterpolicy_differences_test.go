package importing_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
)

// A difference is one way in which an imported rule departs from Kyverno on purpose.
type difference string

const (
	// eachItemAlone: Kyverno settles +(key), and the anchors of a nested list, on the first item, and
	// writes the outcome to the others too. We give each item what Kyverno gives it when it is the only one.
	eachItemAlone difference = "eachItemAlone"
	// keepsItems: Kyverno replaces a list that has no merge key. We keep the user's items beside the policy's.
	keepsItems difference = "keepsItems"
	// noDuplicates: a JSON Patch adds an item that is there. We leave one, in the user's place, with the value that would win.
	noDuplicates difference = "noDuplicates"
	// keepsOrder: Kyverno moves the items that it patches to the front. We leave the user's items in their order.
	keepsOrder difference = "keepsOrder"
	// noRootThatCannotStart: Kyverno writes runAsNonRoot beside user 0. We refuse the pod or, for a default, leave that field out.
	noRootThatCannotStart difference = "noRootThatCannotStart"
	// oneDockerHub: Kyverno's images keeps index.docker.io apart from docker.io. We give both what it gives docker.io.
	oneDockerHub difference = "oneDockerHub"
)

// noteFor is a part of the comment that a rule must have if it shows the difference.
var noteFor = map[difference]string{
	eachItemAlone:         "is judged by itself",
	keepsItems:            "Kyverno replaces",
	noDuplicates:          "is not added again",
	keepsOrder:            "keep their place",
	noRootThatCannotStart: "user 0",
	oneDockerHub:          "name of Docker Hub",
}

// differences has the lists, by their field's name, in which each difference is allowed. Those that are not about a list need none.
type differences map[difference][]string

// A reconciler turns Kyverno's result into the one that we promise. It changes a list only if that has the
// cause of an allowed difference, so all else must still agree.
type reconciler struct {
	allowed differences
	// alone has Kyverno's result for each item when it is the only one, by aloneKey.
	alone map[string]any
	shown map[difference]bool
}

func aloneKey(field string, item any) string { return field + " " + identityOf(item) }

func (r reconciler) value(field string, sent, theirs, ours any) any {
	switch theirs := theirs.(type) {
	case object:
		sent, _ := sent.(object)
		ours, _ := ours.(object)
		promised := object{}
		for key, member := range theirs {
			promised[key] = r.value(key, sent[key], member, ours[key])
		}
		return promised
	case []any:
		sent, _ := sent.([]any)
		ours, _ := ours.([]any)
		return r.list(field, sent, theirs, ours)
	default:
		return theirs
	}
}

func (r reconciler) list(field string, sent, theirs, ours []any) []any {
	promised := slices.Clone(theirs)
	allow := func(d difference, changed []any) {
		agrees := reflect.DeepEqual(promised, ours) || d == keepsOrder && sameIdentities(promised, ours)
		if slices.Contains(r.allowed[d], field) && !agrees && !reflect.DeepEqual(changed, promised) {
			promised, r.shown[d] = changed, true
		}
	}
	allow(eachItemAlone, r.withItemsAlone(field, promised))
	// Where both differences are allowed, a list that has lost nothing is a matter of order.
	if len(itemsNotIn(promised, sent)) > 0 || !slices.Contains(r.allowed[keepsOrder], field) {
		allow(keepsItems, withUserItems(sent, promised, ours))
	}
	allow(noDuplicates, withoutDuplicates(sent, promised, ours))
	allow(keepsOrder, inUserOrder(sent, promised))
	for i, item := range promised {
		// An item that has no name, such as an affinity term, is known by its place once it has been edited.
		pairedIn := func(items []any) any {
			if identityOf(item) == compactJSON(item) && len(items) == len(promised) {
				return items[i]
			}
			return counterpart(items, item)
		}
		promised[i] = r.value(field, pairedIn(sent), item, pairedIn(ours))
	}
	return promised
}

func (r reconciler) withItemsAlone(field string, theirs []any) []any {
	promised := slices.Clone(theirs)
	for i, item := range theirs {
		if alone, ok := r.alone[aloneKey(field, item)]; ok {
			promised[i] = alone
		}
	}
	return promised
}

// withUserItems may have the policy's new items before the user's or after them, since Kyverno's result does not say.
func withUserItems(sent, theirs, ours []any) []any {
	kept := slices.Clone(sent)
	for i, item := range sent {
		written := counterpart(theirs, item)
		if written == nil {
			continue
		}
		kept[i] = written
		if item, ok := item.(object); ok && !reflect.DeepEqual(written, counterpart(ours, item)) {
			kept[i] = joined(item, written.(object))
		}
	}
	added := itemsNotIn(sent, theirs)
	if first := slices.Concat(added, kept); sameIdentities(first, ours) {
		return first
	}
	return slices.Concat(kept, added)
}

func withoutDuplicates(sent, theirs, ours []any) []any {
	var atFirstPlace, atLastPlace []any
	for i, item := range theirs {
		if counterpart(sent, item) == nil {
			atFirstPlace, atLastPlace = append(atFirstPlace, item), append(atLastPlace, item)
			continue
		}
		if counterpart(theirs[:i], item) == nil {
			atFirstPlace = append(atFirstPlace, counterpart(theirs, item))
		}
		if counterpart(theirs[i+1:], item) == nil {
			atLastPlace = append(atLastPlace, item)
		}
	}
	// The user's item is at the first place if the patch appends, and at the last if it inserts.
	isUsers := func(items []any) bool { return slices.IsSortedFunc(itemsIn(sent, items), byPlaceIn(sent)) }
	if !isUsers(atFirstPlace) || isUsers(atLastPlace) && sameIdentities(atLastPlace, ours) {
		return atLastPlace
	}
	return atFirstPlace
}

// inUserOrder puts new items first, as a strategic merge does, and then the user's in the order that they were sent.
func inUserOrder(sent, theirs []any) []any {
	existing := itemsIn(sent, theirs)
	slices.SortStableFunc(existing, byPlaceIn(sent))
	return slices.Concat(itemsNotIn(sent, theirs), existing)
}

func byPlaceIn(items []any) func(a, b any) int {
	identities := identitiesOf(items)
	return func(a, b any) int {
		return slices.Index(identities, identityOf(a)) - slices.Index(identities, identityOf(b))
	}
}

// identityOf is written apart from the product's table of identities, which it helps to check.
func identityOf(item any) string {
	fields, _ := item.(object)
	for _, key := range []string{"mountPath", "containerPort", "port", "name", "host"} {
		if fields[key] != nil {
			return fmt.Sprint(fields[key], fields["protocol"] == "UDP")
		}
	}
	if fields["whenUnsatisfiable"] != nil {
		return fmt.Sprint(fields["topologyKey"], fields["whenUnsatisfiable"])
	}
	if fields["effect"] != nil || fields["key"] != nil && fields["values"] == nil {
		return fmt.Sprint(fields["key"], fields["operator"] == "Exists", fields["value"], fields["effect"])
	}
	return compactJSON(item)
}

func identitiesOf(items []any) []string {
	identities := make([]string, len(items))
	for i, item := range items {
		identities[i] = identityOf(item)
	}
	return identities
}

func sameIdentities(a, b []any) bool { return slices.Equal(identitiesOf(a), identitiesOf(b)) }

// counterpart returns the last of the items that has the same identity, or nil.
func counterpart(items []any, item any) any {
	for _, other := range slices.Backward(items) {
		if identityOf(other) == identityOf(item) {
			return other
		}
	}
	return nil
}

func itemsIn(others, items []any) []any {
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool { return counterpart(others, item) == nil })
}

func itemsNotIn(others, items []any) []any {
	return slices.DeleteFunc(slices.Clone(items), func(item any) bool { return counterpart(others, item) != nil })
}

// kyvernoOnItemsAlone runs the policy on copies of each object that have only one item in one of the lists.
// It returns what became of those items, for each object.
func kyvernoOnItemsAlone(t *testing.T, policy string, in inputs, objects []object, lists []string) []map[string]any {
	t.Helper()
	type variant struct {
		of    int
		field string
		item  any
	}
	var variants []variant
	// The objects that a policy can look up stay the same.
	in.stored, in.objects = slices.Concat(in.objects, in.stored), nil
	alone := make([]map[string]any, len(objects))
	for i, o := range objects {
		alone[i] = map[string]any{}
		for _, field := range lists {
			items, _ := podSpecOf(o)[field].([]any)
			if len(items) < 2 {
				continue
			}
			for _, item := range items {
				single := runtime.DeepCopyJSON(o)
				podSpecOf(single)[field] = []any{item}
				variants, in.objects = append(variants, variant{i, field, item}), append(in.objects, single)
				// The CLI's results are told apart by their names.
				accessors(single).SetName(fmt.Sprint(accessors(o).GetName(), "-", len(variants)))
			}
		}
	}
	if len(variants) == 0 {
		return alone
	}
	for i, result := range runKyverno(t, policy, in) {
		if result.failure != "" {
			continue
		}
		v := variants[i]
		items, _ := podSpecOf(asStored(result.object))[v.field].([]any)
		if item := counterpart(items, v.item); item != nil {
			alone[v.of][aloneKey(v.field, item)] = item
		}
	}
	return alone
}

func kyvernoWithOneDockerHub(t *testing.T, policy string, in inputs) []result {
	t.Helper()
	in.objects = slices.Clone(in.objects)
	for i, o := range in.objects {
		in.objects[i] = withOneDockerHub(t, o)
	}
	return runKyverno(t, policy, in)
}

func withOneDockerHub(t *testing.T, o object) object {
	t.Helper()
	return parseObjects(t, strings.ReplaceAll(compactJSON(o), `"index.docker.io/`, `"docker.io/`))[0]
}

// podSpecOf returns nil for a kind that has none.
func podSpecOf(o object) object {
	spec, _ := o["spec"].(object)
	for _, key := range []string{"jobTemplate", "template"} {
		if template, ok := spec[key].(object); ok {
			return podSpecOf(template)
		}
	}
	return spec
}

func TestDifferencesAllowNoMore(t *testing.T) {
	for _, c := range []struct {
		difference         difference
		sent, theirs, ours string
		allowed            bool
	}{
		{keepsItems, "a, b", "x", "a, b, x", true},
		{keepsItems, "a, b", "x", "x, a, b", true},
		{keepsItems, "a, b", "b, x", "a, b, x", true},
		{keepsItems, "a, b", "x", "a, b", false},
		{keepsItems, "a, b", "x", "a, x", false},
		{keepsItems, "a, b", "x", "b, a, x", false},
		{keepsItems, "{name: a, value: old}", "{name: a, value: new}", "{name: a, value: old}", false},
		{noDuplicates, "a, b", "a, b, a", "a, b", true},
		{noDuplicates, "a, b", "b, a, b", "a, b", true},
		{noDuplicates, "a, b", "a, b, a", "b, a", false},
		{noDuplicates, "a", "a, x", "a", false},
		{noDuplicates, "{name: a, value: old}", "{name: a, value: old}, {name: a, value: new}", "{name: a, value: new}", true},
		{noDuplicates, "{name: a, value: old}", "{name: a, value: old}, {name: a, value: new}", "{name: a, value: old}", false},
		{keepsOrder, "a, b", "b, x, a", "x, a, b", true},
		{keepsOrder, "a, b", "a, x, b", "x, a, b", true},
		{keepsOrder, "a, b", "x, a, b", "a, b, x", false},
		{keepsOrder, "a, b", "a, b", "b, a", false},
		{keepsOrder, "a, b", "b, a", "a", false},
	} {
		o := parseObjects(t, fmt.Sprintf("list: [%s]\n---\nlist: [%s]\n---\nlist: [%s]", c.sent, c.theirs, c.ours))
		r := reconciler{allowed: differences{c.difference: {"list"}}, shown: map[difference]bool{}}
		if promised := r.value("", o[0], o[1], o[2]); reflect.DeepEqual(promised, o[2]) != c.allowed {
			t.Errorf("%+v: the promise is %v", c, promised)
		}
	}
}
