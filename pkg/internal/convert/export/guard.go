package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// The API server's own variables.
var (
	sent   = named(celenv.Object)
	stored = named(celenv.OldObject).nullable()
)

// guards mirror those of guard.Write, in the engine's order. Each returns what
// may stay of mutated, which is mutated itself if the rules cannot trip it.
var guards = []struct {
	name, comment string
	updatesOnly   bool
	keep          func(c *compiler, r *reach, mutated value) value
}{
	{"keepTemplate", "A controller's workload keeps its pod template, and so does one whose template opts out.", false, (*compiler).owned},
	{"keepFrozenFields", "On update, a field that cannot change keeps only the edits that are already stored.", true, (*compiler).frozen},
	{"avoidRollout", "An update that leaves the pod template alone does not restart pods.", true, (*compiler).rollout},
	{"checkSelector", "The selector must go on matching the template's labels.", false, (*compiler).selector},
}

// template returns the reach of a workload's pod template, or nil.
func (c *compiler) template(r *reach) *reach {
	if !c.kind.HasPod || c.kind.GroupKind == kubeschema.PodKind {
		return nil
	}
	return r.field(c.kind.PodPath...)
}

// put is jsontree.Node.Put.
func put(object value, path []string, v value) value {
	if len(path) == 0 {
		return v
	}
	return object.with(entry{path[0], put(object.get(path[0]), path[1:], v)})
}

// putTemplate returns the object with another pod template.
func (c *compiler) putTemplate(r *reach, object, template value) value {
	for _, key := range c.kind.PodPath {
		if len(r.fields) > 1 || r.open() {
			return put(object, c.kind.PodPath, template)
		}
		r = r.field(key)
	}
	// Nothing beside the template can have changed.
	if template.text == sent.get(c.kind.PodPath...).text {
		return sent
	}
	return put(object, c.kind.PodPath, template)
}

func (c *compiler) owned(r *reach, mutated value) value {
	if c.template(r) == nil {
		return mutated
	}
	return choose(c.keepsTemplate(), c.putTemplate(r, mutated, sent.get(c.kind.PodPath...).known()), mutated)
}

// keepsTemplate is true where guard.Write's OptedOut or Owned keeps the template as sent.
func (c *compiler) keepsTemplate() value {
	owners := sent.get("metadata", "ownerReferences").orNone(emptyList)
	keeps := c.each(owners, "exists", func(owner value) value { return equal(owner.get("controller"), yes) })
	if c.optOutLabel != "" {
		label := sent.get(c.kind.PodPath...).get("metadata", "labels", c.optOutLabel)
		keeps = or(keeps, equal(label, quote(exempt.OptOutValue)))
	}
	return and(keeps, c.hasPod(sent))
}

func (c *compiler) frozen(r *reach, mutated value) value {
	kept := c.restrictAt(site{freeze: c.kind.Frozen, policy: kubeschema.Mutable, t: c.t}, r, mutated)
	return choose(stored.isNull(), mutated, kept)
}

func (c *compiler) rollout(r *reach, mutated value) value {
	path := c.kind.PodPath
	freeze := c.kind.Frozen
	for _, key := range path {
		freeze = freeze.Field(key)
	}
	if c.template(r) == nil || freeze != nil && freeze.Policy == kubeschema.Frozen && freeze.Fields == nil && freeze.While == nil {
		return mutated // A Job's template has been through the same test, as a frozen field.
	}
	t := c.t.Child(path...)
	restored := c.restrictAt(site{policy: kubeschema.Frozen, t: t, path: path}, r, mutated).known()
	c.everyQuantity = true
	same := c.let("stored", stored.get(path...), func(stored value) value { return c.same(t, c.template(r), restored, stored) })
	same = c.hoist("templateIsAsStored", "Whether that is the stored template, but for defaults and the spelling of quantities.", same)
	edited := yes
	if c.drafts == nil {
		edited = not(equal(sent.get(path...), mutated.get(path...)))
	}
	return choose(and(not(stored.isNull()), c.hasPod(sent), edited, same), c.putTemplate(r, mutated, restored), mutated)
}

func (c *compiler) selector(r *reach, mutated value) value {
	if !c.kind.HasPod || len(c.kind.PodPath) == 0 {
		return mutated
	}
	selectorPath, labelsPath := c.kind.SelectorPath(), slices.Concat(c.kind.PodPath, []string{"metadata", "labels"})
	if r.field(selectorPath...) == nil && r.field(labelsPath...) == nil {
		return mutated
	}
	agree := c.each(list(sent, mutated), "map", func(object value) value {
		return c.let("selector", object.get(selectorPath...), func(selector value) value {
			return c.let("labels", object.get(labelsPath...), func(labels value) value { return c.selectorMatches(selector, labels) })
		})
	})
	parted := and(c.hasPod(sent), code("%s == [true, false]", agree))
	return choose(parted, failure("%s would no longer match %s", fieldpath.Of(labelsPath...), fieldpath.Of(selectorPath...)), mutated)
}

// selectorMatches takes a selector that it cannot read, as a custom kind may have, to match.
func (c *compiler) selectorMatches(selector, labels value) value {
	hasAll := func(wanted value) value {
		return c.eachEntry(wanted, "all", func(key, v value) value { return equal(labels.at(key), v) })
	}
	expressions := c.each(selector.get("matchExpressions").or(emptyList), "all", func(term value) value {
		label := labels.at(named(term.text + ".key"))
		among := code("%s in %s", label, term.get("values").or(emptyList))
		return dispatch(term.get("operator"), []entry{
			{"In", among}, {"NotIn", not(among)}, {"Exists", not(label.isNull())}, {"DoesNotExist", label.isNull()},
		}, yes)
	})
	// A ReplicationController's selector is a plain map.
	plain := c.eachEntry(selector, "all", func(_, v value) value { return v.is("string") })
	return or(not(selector.is("map")), choose(plain, hasAll(selector), and(hasAll(selector.get("matchLabels").or(emptyMap)), expressions)))
}
