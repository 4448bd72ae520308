package draft

import (
	"maps"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// Places are parts of the object. Each is the map keys that lead to it from the top, passing over list items.
type Places [][]string

// Overlap reports whether one of the places is, or is within, one of some others, or the reverse.
func (p Places) Overlap(others Places) bool {
	for _, a := range p {
		for _, b := range others {
			shared := min(len(a), len(b))
			if slices.Equal(a[:shared], b[:shared]) {
				return true
			}
		}
	}
	return false
}

// below returns the places that are at or within some keys, each without those keys.
func (p Places) below(keys []string) Places {
	var places Places
	for _, place := range p {
		if len(place) >= len(keys) && slices.Equal(place[:len(keys)], keys) {
			places = append(places, place[len(keys):])
		}
	}
	return places
}

// ReadsOf returns what some expressions read of the object, given where self is. What they read through
// variables is left out, since no step changes that.
func ReadsOf(self []string, expressions ...celsyntax.Expr) Places {
	var places Places
	for _, e := range expressions {
		places = append(places, readsOf(e, map[string][]string{celenv.Object: {}, celenv.Self: self})...)
	}
	return places
}

// readsOf follows the variables of macros, so that a test of each container's name does not count as reading their images.
func readsOf(e celsyntax.Expr, roots map[string][]string) Places {
	if place, ok := placeOf(e, roots); ok {
		return Places{place}
	}
	children := celsyntax.Children(e)
	if bound := celsyntax.Bound(e); len(bound) == 1 && slices.Contains([]string{"exists", "all", "map"}, celsyntax.Function(e)) {
		list, ok := placeOf(children[0], roots)
		if body := children[2:]; ok && celsyntax.UsesAny(celsyntax.List(body...), bound[0]) {
			roots = maps.Clone(roots)
			roots[bound[0]] = list
			children = body
		}
	}
	var places Places
	for _, child := range children {
		places = append(places, readsOf(child, roots)...)
	}
	return places
}

// placeOf returns where a value comes from, if an expression does no more than to fetch it.
func placeOf(e celsyntax.Expr, roots map[string][]string) ([]string, bool) {
	if root, ok := roots[e.AsIdent()]; ok {
		return root, true
	}
	operand, key := celenv.Selection(e)
	switch args := celsyntax.Args(e); {
	case key != "":
		parent, ok := placeOf(operand, roots)
		return slices.Concat(parent, []string{key}), ok
	case operand != nil && celsyntax.Constant(args[1]).IsInteger():
		return placeOf(operand, roots)
	case celsyntax.Function(e) == "dyn" && len(args) == 1:
		return placeOf(args[0], roots)
	case celsyntax.Function(e) == "orValue" && len(args) == 1 && celsyntax.Target(e) != nil && celsyntax.Constant(args[0]) != nil:
		return placeOf(celsyntax.Target(e), roots)
	default:
		return nil, false
	}
}

// Reads returns what the step's conditions and its fragment depend on.
func (s Step) Reads() Places {
	expressions := slices.Clone(s.When)
	if s.Value != nil {
		expressions = append(expressions, s.Value)
	}
	return ReadsOf(s.Each.MapKeys(), expressions...)
}

// chosenBy returns the fields by which Each and ContainerWhen choose the step's items.
func (s Step) chosenBy() Places {
	var places Places
	for i, segment := range s.Each {
		list := s.Each[:i].MapKeys()
		for _, test := range segment.Tests {
			places = append(places, slices.Concat(list, test.Field))
		}
		if segment.Items() && len(list) > 0 && containerTypes(list[len(list)-1]) != nil {
			places = append(places, ReadsOf(list, s.ContainerWhen...)...)
		}
	}
	return places
}

// selectedLabels returns the labels that an object's selector reads.
func selectedLabels(selector *metav1.LabelSelector) Places {
	if selector == nil {
		return nil
	}
	var places Places
	for key := range selector.MatchLabels {
		places = append(places, []string{"metadata", "labels", key})
	}
	for _, requirement := range selector.MatchExpressions {
		places = append(places, []string{"metadata", "labels", requirement.Key})
	}
	return places
}

// Writes returns what the step can change. A list counts as a whole.
func (s Step) Writes() Places {
	if s.Action != rule.ActionRemove {
		return leavesOf(s.Each.MapKeys(), s.Value)
	}
	var places Places
	for _, path := range s.Remove {
		places = append(places, s.Each.Join(path...).MapKeys())
	}
	return places
}

func leavesOf(at []string, fragment celsyntax.Expr) Places {
	if !isFragmentMap(fragment) || len(celsyntax.Entries(fragment)) == 0 {
		return Places{at}
	}
	var leaves Places
	for _, entry := range celsyntax.Entries(fragment) {
		key, _ := celsyntax.Text(entry.Key)
		leaves = append(leaves, leavesOf(slices.Concat(at, []string{key}), entry.Value)...)
	}
	return leaves
}
