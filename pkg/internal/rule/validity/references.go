package validity

import (
	"regexp"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// The kubelet expands $(NAME) in a variable's value only if NAME stands earlier
// in the list. This file sees to the references that rules write.

// reference also matches $$, so as to pass over what that escapes.
var reference = regexp.MustCompile(`\$\$|\$\(([^)]+)\)`)

// newReferences maps the position of each variable in an edited list to the positions
// of the other variables that it refers to, and did not refer to before the edits.
func newReferences(original, env *jsontree.Node) map[int][]int {
	references := map[int][]int{}
	var positions map[string]int
	for i, origin := range jsontree.Origins(original, env) {
		before := origin.Get("value")
		after := env.Items()[i].Get("value")
		if before == after {
			continue
		}
		had := reference.FindAllString(before.Text(), -1)
		for _, match := range reference.FindAllStringSubmatch(after.Text(), -1) {
			if positions == nil {
				positions = positionsByName(env)
			}
			whole := match[0]
			name := match[1]
			if position, known := positions[name]; known && position != i && !slices.Contains(had, whole) {
				references[i] = append(references[i], position)
			}
		}
	}
	return references
}

// positionsByName returns the index of the first variable of each name.
func positionsByName(env *jsontree.Node) map[string]int {
	positions := map[string]int{}
	for i, variable := range slices.Backward(env.Items()) {
		positions[variable.Get("name").Text()] = i
	}
	return positions
}

// referencesLookBack finds what orderVariables could not mend.
func referencesLookBack(container *value) {
	env := container.get("env")
	references := newReferences(env.original, env.node)
	if len(references) == 0 || container.report.onlyRefusals {
		return
	}
	variables := env.items()
	for i, variable := range variables {
		for _, position := range references[i] {
			if position > i {
				name := variables[position].get("name").text()
				variable.get("value").cannotWork("refers to " + name + ", which comes later and so is not expanded")
				container.report.redact("refers to a variable that comes later and so is not expanded")
			}
		}
	}
}

// orderVariables puts each new variable after those that it refers to, and
// before those that rules make refer to it. The variables that were sent keep
// their order, or the next apply of the manifest would move them back.
func orderVariables(_ *Write, original, container *jsontree.Node) *jsontree.Node {
	env := container.Get("env")
	if env == original.Get("env") {
		return container
	}
	references := newReferences(original.Get("env"), env)
	if len(references) == 0 {
		return container
	}
	o := ordering{
		variables:  env.Items(),
		origins:    jsontree.Origins(original.Get("env"), env),
		references: references,
		placed:     map[int]bool{},
	}
	var waiting []int
	for i := range o.variables {
		if o.isNew(i) {
			waiting = append(waiting, i)
		} else {
			o.place(i)
		}
		waiting = o.placeThoseReady(waiting)
	}
	return container.With(jsontree.Member{Key: "env", Value: env.WithItems(o.ordered)})
}

// ordering knows variables by their positions in the edited list.
type ordering struct {
	variables, origins []*jsontree.Node
	references         map[int][]int

	placed  map[int]bool
	ordered []*jsontree.Node
}

func (o *ordering) isNew(i int) bool { return o.origins[i] == nil }

// place adds a variable to the order, after the new ones that it refers to.
func (o *ordering) place(i int) {
	if o.placed[i] {
		return
	}
	o.placed[i] = true
	for _, needed := range o.references[i] {
		if o.isNew(needed) {
			o.place(needed)
		}
	}
	o.ordered = append(o.ordered, o.variables[i])
}

// placeThoseReady returns the new variables that still have to wait.
func (o *ordering) placeThoseReady(waiting []int) []int {
	var left []int
	for _, i := range waiting {
		if o.mustWait(i, map[int]bool{}) {
			left = append(left, i)
		} else {
			o.place(i)
		}
	}
	return left
}

// mustWait reports whether a variable refers, directly or through new variables, to
// one that the object came with and that is not placed yet.
func (o *ordering) mustWait(i int, seen map[int]bool) bool {
	seen[i] = true
	return slices.ContainsFunc(o.references[i], func(needed int) bool {
		if o.placed[needed] || seen[needed] {
			return false
		}
		return !o.isNew(needed) || o.mustWait(needed, seen)
	})
}
