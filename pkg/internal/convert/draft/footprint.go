package draft

import (
	"slices"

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

// ReadsOf returns what some expressions read of the object, given where self is. What they read through
// variables is left out, since no step changes that.
func ReadsOf(self []string, expressions ...celsyntax.Expr) Places {
	var places Places
	for _, e := range expressions {
		places = append(places, readsOf(e, map[string][]string{celenv.Object: {}, celenv.Self: self})...)
	}
	return places
}

// readsOf follows the variable of exists and all, so that a test of each container's name does not count as reading their images.
func readsOf(e celsyntax.Expr, roots map[string][]string) Places {
	if place, ok := placeOf(e, roots); ok {
		return Places{place}
	}
	bound := celsyntax.Bound(e)
	if function := celsyntax.Function(e); len(bound) == 1 && (function == "exists" || function == "all") {
		if list, ok := placeOf(celsyntax.Target(e), roots); ok {
			inner := map[string][]string{bound[0]: list}
			for name, place := range roots {
				if name != bound[0] {
					inner[name] = place
				}
			}
			return readsOf(celsyntax.Args(e)[1], inner)
		}
	}
	var places Places
	for _, child := range celsyntax.Children(e) {
		places = append(places, readsOf(child, roots)...)
	}
	return places
}

func placeOf(e celsyntax.Expr, roots map[string][]string) ([]string, bool) {
	path, isPath := celsyntax.PathOf(e)
	root, isRoot := roots[path.Variable]
	return slices.Concat(root, path.Keys), isPath && isRoot
}

// Reads returns what the step's conditions and its fragment depend on.
func (s Step) Reads() Places {
	expressions := slices.Clone(s.When)
	if s.Value != nil {
		expressions = append(expressions, s.Value)
	}
	return ReadsOf(s.Each.MapKeys(), expressions...)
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
