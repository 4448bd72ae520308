package export

import (
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// place is a value in the object that a step is working on.
type place struct {
	value
	t     *kubeschema.Type
	reach *reach
	// path leads to the value, with "" for the items of a list.
	path []string
}

// enter returns a field or, if key is "", an item, whose value is v.
func (p place) enter(key string, v value) place {
	t := p.t.Child(key)
	if key == "" {
		t = p.t.Item()
	}
	return place{v, t, p.reach.enter(key), slices.Concat(p.path, []string{key})}
}

func (p place) field(key string) place { return p.enter(key, p.get(key)) }

func (p place) holding(v value) place {
	p.value = v
	return p
}

// unsure reports whether no schema vouches for the value's shape.
func (p place) unsure() bool { return p.value != null && (p.t.Shape == kubeschema.Any || p.t.Guess) }

// expect fails the policy if the value is there and has another shape.
func (p place) expect(fits value, then value) value {
	if !p.unsure() {
		return then
	}
	return choose(or(p.isNull(), fits), then, failure("%s does not have the shape that the rule expects", p.name()))
}

func (p place) name() fieldpath.Path { return fieldpath.Of(p.path...) }

// apply returns the object after a step.
func (c *compiler) apply(step *rule.Step, at jsontree.Pointer, object value) value {
	c.step = step
	act := func(self place) value { return c.act(self, at) }
	each := func(target place) value { return c.walk(target, step.Each, false, act) }
	root := place{value: object, t: c.t, reach: c.writes}
	var edited value
	if step.Containers == nil {
		edited = c.walk(root, step.Paths[0].Path, false, each)
	} else {
		spec := fieldpath.Of(slices.Concat(c.kind.PodPath, []string{"spec"})...)
		edited = c.walk(root, spec, false, func(spec place) value { return c.eachContainer(spec, each) })
	}
	edited = c.withVariables(object, edited)
	if step.Target != v1alpha1.TargetObject && !c.kind.Builtin {
		return choose(c.hasPod(object), edited, object)
	}
	return edited
}

func keysOf(path fieldpath.Path) []string {
	keys := make([]string, len(path))
	for i, segment := range path {
		keys[i] = segment.Key
	}
	return keys
}

func (c *compiler) eachContainer(spec place, visit func(place) value) value {
	return c.eachEntry(spec.value, "transformMap", func(key, v value) value {
		var cases []entry
		for _, target := range c.step.Paths {
			containers := spec.enter(target.List, v)
			containers.t = &kubeschema.Type{Shape: kubeschema.List, Elem: target.Type, Identity: containers.t.Identity}
			cases = append(cases, entry{target.List, c.walk(containers, fieldpath.Path{{}}, false, func(container place) value {
				return choose(c.selectsContainer(target.List, container), visit(container), container.value)
			})})
		}
		return dispatch(key, cases, v)
	})
}

// selectsContainer is rule.ContainerFilter.Selects.
func (c *compiler) selectsContainer(list string, container place) value {
	filter := c.step.Containers
	role, sidecars := yes, slices.Contains(filter.Types, v1alpha1.ContainerSidecar)
	if list == kubeschema.InitContainers && sidecars != slices.Contains(filter.Types, v1alpha1.ContainerInit) {
		role = equal(c.text(container.value, "restartPolicy"), quote(string(corev1.ContainerRestartPolicyAlways)))
		if !sidecars {
			role = not(role)
		}
	}
	name, image := c.text(container.value, "name"), c.text(container.value, "image")
	return and(role, allows(filter.Names, name), not(matches(filter.ExcludeNames, name)), allows(filter.Images, image))
}

func (c *compiler) act(self place, at jsontree.Pointer) value {
	when := yes
	if c.step.When != nil {
		when = c.evaluate(c.step.When, below(at, "when"))
	}
	var edited value
	switch c.step.Action {
	case rule.ActionRemove:
		edited = c.remove(self, c.step.Remove)
	case rule.ActionSet:
		edited = c.merge(c.step.Fragment, self, below(at, "set"))
	default:
		edited = c.merge(c.step.Fragment, self, below(at, "default"))
	}
	if edited = choose(when, edited, self.value); c.uses(celenv.Self) {
		return bind(celenv.Self, self.value, edited)
	}
	return edited
}

func (c *compiler) remove(self place, paths []fieldpath.Path) value {
	if len(paths) == 0 {
		return self.value
	}
	rest := c.walk(self, paths[0], true, func(p place) value {
		if p.path[len(p.path)-1] != "" {
			p.reach.effects |= cleared | removed
		}
		return null
	})
	if len(paths) == 1 {
		return rest
	}
	return c.let("rest", rest, func(rest value) value { return c.remove(self.holding(rest), paths[1:]) })
}

// walk is merge.Visit or, if lenient, the walk of merge.Remove.
func (c *compiler) walk(p place, path fieldpath.Path, lenient bool, visit func(place) value) value {
	absent, there := p.isNull(), p.holding(p.known())
	if len(path) == 0 {
		if edited := visit(there); edited != null {
			return choose(absent, p.value, edited)
		}
		return null
	}
	rest := func(next place) value { return c.walk(next, path[1:], lenient, visit) }
	shape, walkOne := "map", c.walkField
	if path[0].Items() {
		shape, walkOne = "list", c.walkItems
	}
	edited := walkOne(there, path[0], rest)
	if lenient && p.unsure() {
		return choose(p.is(shape), edited, p.value)
	}
	return choose(absent, p.value, there.expect(p.is(shape), edited))
}

func (c *compiler) walkField(p place, segment fieldpath.Segment, rest func(place) value) value {
	c.checkKey(segment.Key, nil)
	var edited value
	all := c.eachEntry(p.value, "transformMap", func(key, v value) value {
		v.present = !c.nulls.Has(segment.Key)
		edited = rest(p.enter(segment.Key, v))
		return choose(not(equal(key, quote(segment.Key))), v, edited)
	})
	if edited == null {
		return p.without(segment.Key)
	}
	return all
}

func (c *compiler) walkItems(p place, segment fieldpath.Segment, rest func(place) value) value {
	mapItems := c.mapItems
	if c.nulls == nil {
		mapItems = c.mapItemsButNulls
	}
	return mapItems(p.value, func(item value) value {
		next := p.enter("", item)
		edited := choose(c.passes(segment.Tests, p.t, next), rest(next), item)
		if !edited.present {
			p.reach.effects |= shrunk | removed
		}
		if next.reach.renames(p.t.Identity) {
			next.reach.effects |= rewritten
		}
		return edited
	})
}

// passes is fieldpath.Segment.Matches, with the defaults of the list's keys.
func (c *compiler) passes(tests []fieldpath.Test, list *kubeschema.Type, item place) value {
	all := make([]value, len(tests))
	for i, test := range tests {
		field, shape := item.get(test.Field...), item.t.Child(test.Field...).Shape
		all[i] = equal(field, quote(test.Value))
		if shape != kubeschema.String && spellsNumberOrBool(test.Value) {
			all[i] = or(all[i], equal(field, value{text: test.Value, present: true}))
		}
		if list.Identity != nil && slices.ContainsFunc(list.Identity.Keys, func(key kubeschema.Key) bool {
			return key.Default != "" && key.Default == test.Value && slices.Equal(key.Path, test.Field)
		}) {
			all[i] = or(all[i], equal(c.text(item.value, test.Field...), quote("")))
		}
	}
	return and(all...)
}

// spellsNumberOrBool reports whether the API server would write some value so.
func spellsNumberOrBool(text string) bool {
	integer, err := strconv.ParseInt(text, 10, 64)
	if err == nil {
		return strconv.FormatInt(integer, 10) == text
	}
	node, err := jsontree.Parse([]byte(text))
	float, _ := strconv.ParseFloat(text, 64)
	return text == "true" || text == "false" ||
		err == nil && node.Kind() == jsontree.Number && float != float64(int64(float)) && strconv.FormatFloat(float, 'f', -1, 64) == text
}
