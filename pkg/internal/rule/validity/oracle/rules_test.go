//go:build !unit

package oracle_test

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// drawRules returns one to three rules that would change the object, if nothing checked them.
func (g *generator) drawRules(w *write) []mutation {
	for {
		rules := make([]mutation, pick(g, []int{1, 1, 1, 2, 2, 3}))
		for i := range rules {
			rules[i].name = fmt.Sprintf("rule-%d", i+1)
			for range pick(g, []int{1, 1, 1, 2, 2, 3}) {
				rules[i].steps = append(rules[i].steps, g.drawStep(w.sent))
			}
		}
		result, err := unchecked(g.kind, w.sent, rules)
		if err == nil && !jsontree.Equal(result, w.sent) && !copiesFromClass(g.kind, rules) {
			return rules
		}
	}
}

// copiesFromClass reports whether rules write both a Pod's class and a value that
// must equal the class's own. Only the cluster knows whether it does.
func copiesFromClass(k *kind, rules []mutation) bool {
	writes := func(field string) bool {
		return slices.ContainsFunc(rules, func(m mutation) bool {
			return slices.ContainsFunc(m.steps, func(s step) bool { return s.fragment.Get("spec", field) != nil })
		})
	}
	priority := writes("priorityClassName") && (writes("priority") || writes("preemptionPolicy"))
	overhead := writes("runtimeClassName") && writes("overhead")
	return k.GroupKind == kubeschema.PodKind && (priority || overhead)
}

func (g *generator) drawStep(object *jsontree.Node) step {
	for {
		g.mistakes = g.chance(25)
		p := g.anyPiece()
		s := g.stepAt(p.target, pick(g, []action{actionDefault, actionDefault, actionSet, actionSet, actionRemove}))
		s.fragment = g.expand(p.pattern)
		if g.chance(20) {
			s.fragment = g.vary(s.selfType(g.kind), s.fragment)
		}
		if s.action == actionRemove {
			return g.asRemoval(s, object)
		}
		switch {
		case g.chance(30):
			s = g.onEachItem(s)
		case s.target == v1alpha1.TargetPod && g.chance(10) && g.kind.Pod(object) != nil:
			s.target, s.fragment = v1alpha1.TargetObject, (*jsontree.Node)(nil).Put(g.kind.PodPath, s.fragment)
		}
		if !wellFormed(s.selfType(g.kind), s.fragment) {
			continue
		}
		s.first, s.written = g.chance(20), s.fragment
		if g.chance(25) {
			s.written = g.withComputedPart(s.fragment)
		}
		return s
	}
}

func (g *generator) stepAt(target v1alpha1.Target, does action) step {
	s := step{target: target, action: does}
	if target != v1alpha1.TargetContainers {
		return s
	}
	app, initial, sidecar := v1alpha1.ContainerApp, v1alpha1.ContainerInit, v1alpha1.ContainerSidecar
	types := pick(g, [][]v1alpha1.ContainerType{{app}, {app}, {app, initial, sidecar}, {app, sidecar}, {initial, sidecar}})
	s.containers = &rule.ContainerFilter{Types: types}
	if g.chance(35) {
		s.containers.Names = rule.Globs{pick(g, []string{"app", "app", "side", "init"})}
	}
	return s
}

// onEachItem turns a step that writes a list item into one that writes a part of
// it into every item. A step with no list in it stays as it is.
func (g *generator) onEachItem(s step) step {
	var path fieldpath.Path
	for value := s.fragment; len(value.Members()) > 0; {
		member := pick(g, value.Members())
		path, value = path.Join(fieldpath.Segment{Key: member.Key}), member.Value
		if len(value.Items()) == 0 {
			continue
		}
		path, value = path.Join(fieldpath.Segment{}), pick(g, value.Items())
		s.each, s.fragment = path, value
		if len(value.Members()) > 0 && g.chance(80) {
			s.fragment = jsontree.NewObject(pick(g, value.Members()))
		}
		if g.chance(60) {
			break
		}
	}
	return s
}

// asRemoval removes something that the object has, near to where the step's fragment would write.
func (g *generator) asRemoval(s step, object *jsontree.Node) step {
	t, value, guide := s.selfType(g.kind), object, s.fragment
	if targets := s.targets(g.kind, object); targets != nil {
		value = pick(g, targets)
	}
	s.fragment = nil
	if s.target == v1alpha1.TargetContainers && g.chance(10) {
		return s
	}
	for !value.IsScalar() && g.goesDeeper(s) {
		if items := value.Items(); len(items) > 0 {
			value = pick(g, items)
			s.remove = s.remove.Join(g.segmentFor(t, value))
			t, guide = t.Item(), nil
			continue
		}
		key := g.keyToRemove(t, value, guide)
		if key == "" {
			break
		}
		s.remove = s.remove.Join(fieldpath.Segment{Key: key})
		t, value, guide = t.Child(key), value.Get(key), guide.Get(key)
	}
	return s
}

// goesDeeper seldom stops a path at a whole spec, since nearly all that comes of removing one is alike.
func (g *generator) goesDeeper(removal step) bool {
	switch {
	case len(removal.remove) == 0:
		return true
	case len(removal.remove) == 1 && removal.target != v1alpha1.TargetContainers:
		return g.chance(95)
	default:
		return g.chance(70)
	}
}

func (g *generator) segmentFor(list *kubeschema.Type, item *jsontree.Node) fieldpath.Segment {
	segment := merge.ItemSegment(list, item)
	// The token's volume has a new name in every request.
	if g.chance(30) || strings.Contains(segment.String(), tokenVolumePrefix) {
		return fieldpath.Segment{}
	}
	return segment
}

// keyToRemove prefers the keys of the guide, and returns "" if there is no key to choose.
func (g *generator) keyToRemove(t *kubeschema.Type, value, guide *jsontree.Node) string {
	members := value.Members()
	isWholeObject := t.Fields["metadata"] != nil
	if len(guide.Members()) > 0 && (isWholeObject || len(members) == 0 || g.chance(70)) {
		members = guide.Members()
	}
	members = slices.DeleteFunc(slices.Clone(members), func(m jsontree.Member) bool {
		return t.Name == "ObjectMeta" && slices.Contains(notFromSchema, "ObjectMeta."+m.Key)
	})
	if len(members) == 0 {
		return ""
	}
	return pick(g, members).Key
}

// withComputedPart writes some part of a fragment as an expression, which the checks at load cannot see into.
func (g *generator) withComputedPart(fragment *jsontree.Node) *jsontree.Node {
	members, items := fragment.Members(), slices.Clone(fragment.Items())
	switch {
	case len(members)+len(items) == 0 || g.chance(25):
		return jsontree.NewObject(jsontree.Member{Key: merge.ComputedKey, Value: jsontree.NewString(asCEL(fragment))})
	case len(items) > 0:
		i := g.IntN(len(items))
		items[i] = g.withComputedPart(items[i])
		return jsontree.NewArray(items...)
	default:
		member := pick(g, members)
		return fragment.With(jsontree.Member{Key: member.Key, Value: g.withComputedPart(member.Value)})
	}
}

// asCEL wraps every value in dyn, since the entries of a literal must otherwise have one type.
func asCEL(value *jsontree.Node) string {
	var parts []string
	switch value.Kind() {
	case jsontree.Object:
		for _, member := range value.Members() {
			parts = append(parts, fmt.Sprintf("%q: %s", member.Key, asCEL(member.Value)))
		}
		return "dyn({" + strings.Join(parts, ", ") + "})"
	case jsontree.Array:
		for _, item := range value.Items() {
			parts = append(parts, asCEL(item))
		}
		return "dyn([" + strings.Join(parts, ", ") + "])"
	default:
		return "dyn(" + string(value.JSON()) + ")"
	}
}
