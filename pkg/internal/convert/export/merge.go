package export

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// part is one field of what is being merged.
type part struct {
	key   string
	merge func(current place) value
	// zero is set if the result may be a value that the API server stores as absent.
	zero bool
	// besideRival tests whether a field that this one excludes is merged too.
	besideRival value
}

func (c *compiler) overwrites() bool { return c.step.Action == rule.ActionSet }

// merge is merge.Merger.Merge.
func (c *compiler) merge(f *merge.Fragment, current place, at jsontree.Pointer) value {
	c.noteWrite(current)
	if f.Literal != nil && f.Scalar == nil && len(f.Fields)+len(f.Items) == 0 {
		current.reach.effects |= blank
	}
	switch {
	case f.Expr != nil:
		return c.mergeExpression(f.Expr, current, at)
	case f.Kind == jsontree.Object:
		return c.orFresh(f, current, func() value { return current.expect(current.is("map"), c.mergeFields(f, current, at)) })
	case f.Kind == jsontree.Array && f.Type.Identity != nil:
		return c.orFresh(f, current, func() value { return c.mergeItems(f, current, at) })
	case f.Kind == jsontree.Array:
		return current.expect(current.is("list"), c.replace(current, c.plainList(f, current, at)))
	default:
		c.checkScalar(f.Scalar, at)
		return current.expect(isScalar(current.value), c.replace(current, literal(f.Scalar)))
	}
}

func (c *compiler) noteWrite(p place) {
	p.reach.effects |= written
	// A pod always has its spec, and so the defaults in that.
	if !p.present && (!c.kind.HasPod || !slices.Equal(p.path, slices.Concat(c.kind.PodPath, []string{"spec"}))) {
		p.reach.effects |= fresh
	}
}

// orFresh lets the engine's own merge say what a literal makes of nothing.
func (c *compiler) orFresh(f *merge.Fragment, current place, general func() value) value {
	merged := general() // Even if unused, it records the reach and the refusals.
	if f.Literal == nil || current.value != null {
		return merged
	}
	if node, err := c.fresh(f); err == nil {
		return literal(node)
	}
	return merged
}

func (c *compiler) fresh(f *merge.Fragment) (*jsontree.Node, error) {
	return (&merge.Merger{Overwrite: c.overwrites()}).Merge(f, nil)
}

func isScalar(v value) value { return not(or(v.is("map"), v.is("list"))) }

// largestExact is the last integer that survives the API server's JSONPatch values.
const largestExact = 1<<53 - 1

func (c *compiler) checkScalar(scalar *jsontree.Node, at jsontree.Pointer) {
	if n, _ := strconv.ParseInt(scalar.Text(), 10, 64); scalar.IsInteger() && (n > largestExact || n < -largestExact) {
		c.refuse(at, "the API server turns an integer beyond 2^53 in a patch into a string")
	}
}

// replace writes a scalar, or a list without an identity, unless it is null.
func (c *compiler) replace(current place, v value) value {
	switch {
	case current.value == null:
		return v
	case !c.overwrites():
		return choose(current.isNull(), v, current.known())
	case v.present && !holds(current.t, kubeschema.Quantity, kubeschema.Struct):
		return v
	}
	return c.let("new", v, func(v value) value {
		kept := choose(or(v.isNull(), c.same(current.t, current.reach, v, current.value)), current.value, v)
		kept.present = v.present || current.present
		return kept
	})
}

// replacesItems records that a list without an identity may be written.
func (c *compiler) replacesItems(current place) {
	if current.reach.effects |= grown; c.overwrites() && current.value != null {
		current.reach.effects |= shrunk
	}
}

func (c *compiler) plainList(f *merge.Fragment, current place, at jsontree.Pointer) value {
	c.replacesItems(current)
	items := make([]value, len(f.Items))
	for i, item := range f.Items {
		if items[i] = c.merge(item, current.enter("", null), below(at, strconv.Itoa(i))); item.Literal != nil {
			items[i] = literal(item.Literal)
		}
	}
	if len(items) == 0 || slices.ContainsFunc(items, func(item value) bool { return item.present }) {
		return list(items...)
	}
	return c.unlessEmpty(list(items...), null)
}

// unlessEmpty returns a map or list, or instead the other value if it is empty.
func (c *compiler) unlessEmpty(v, instead value) value {
	if instead.present {
		return v
	}
	return c.let("all", v, func(v value) value { return choose(and(instead.isNull(), code("%s.size() == 0", v)), null, v) })
}

func (c *compiler) mergeFields(f *merge.Fragment, current place, at jsontree.Pointer) value {
	if len(f.Fields) == 0 {
		return current.or(emptyMap)
	}
	if f.Type.Significant && f.Literal != nil {
		current = current.holding(current.or(emptyMap))
	}
	parts := make([]part, len(f.Fields))
	for i, field := range f.Fields {
		at := below(at, field.Key)
		c.checkKey(field.Key, at)
		parts[i] = part{field.Key, func(p place) value { return c.merge(field.Value, p, at) }, c.mayBeZero(f.Type, field), no}
		for _, rival := range rivals(f.Type, field.Key) {
			if other := f.Get(rival); other != nil && (other.Literal == nil || !f.Type.Drops(rival, other.Literal)) {
				parts[i].besideRival = yes
			}
		}
	}
	return c.mergeParts(parts, current)
}

func (c *compiler) mayBeZero(t *kubeschema.Type, field merge.Field) bool {
	if field.Value.Literal == nil {
		return field.Value.Expr != nil
	}
	node, _ := c.fresh(field.Value) // A failure is the policy's too.
	return t.Drops(field.Key, node)
}

// mergeParts writes the fields that exclude others last, and one by one.
func (c *compiler) mergeParts(parts []part, current place) value {
	return c.let("old", current.value, func(old value) value {
		current := current.holding(old)
		var plain []entry
		var exclusive []part
		for _, p := range parts {
			if rivals(current.t, p.key) != nil || current.t.Variants[p.key] != "" || p.key == kubeschema.Discriminator && current.t.Variants != nil {
				exclusive = append(exclusive, p)
			} else {
				plain = append(plain, entry{p.key, c.mergePart(p, current)})
			}
		}
		merged := old
		if plain != nil {
			merged = old.with(plain...)
		}
		for _, p := range exclusive {
			merged = c.let("old", merged, func(v value) value { return c.mergeExclusive(p, current.holding(v)) })
		}
		for _, p := range exclusive {
			if needs := current.t.Variants[p.key]; needs != "" && c.overwrites() {
				merged = c.let("new", merged, func(v value) value {
					forbidden := and(not(v.get(p.key).isNull()), c.hasRival(p.key, current.holding(v)))
					return choose(forbidden, failure("%s needs %s %s", current.field(p.key).name(), kubeschema.Discriminator, needs), v)
				})
			}
		}
		if slices.ContainsFunc(plain, func(e entry) bool { return e.value.present }) {
			return merged
		}
		return c.unlessEmpty(merged, old)
	})
}

func (c *compiler) mergePart(p part, parent place) value {
	merged := p.merge(parent.field(p.key))
	if !p.zero || zeroOf(parent.t, p.key) == null {
		return merged
	}
	return c.let("new", merged, func(v value) value { return unlessDropped(p, parent, v) })
}

// unlessDropped does not add a value that the API server would store as absent.
func unlessDropped(p part, parent place, v value) value {
	current, zero := parent.field(p.key), zeroOf(parent.t, p.key)
	if !p.zero || zero == null {
		return v
	}
	current.reach.effects |= zeroed
	return choose(and(current.isNull(), equal(v, zero)), null, v)
}

// zeroOf returns the value of a field that the API server stores as absent, or null.
func zeroOf(t *kubeschema.Type, key string) value {
	zero := map[kubeschema.Shape]*jsontree.Node{
		kubeschema.Bool: jsontree.NewBool(false), kubeschema.Int: jsontree.NewInt(0), kubeschema.Float: jsontree.NewInt(0),
		kubeschema.String: jsontree.NewString(""), kubeschema.List: jsontree.NewArray(), kubeschema.Map: jsontree.NewObject(),
	}[t.Child(key).Shape]
	if !t.Drops(key, zero) {
		return null
	}
	return literal(zero)
}

func (c *compiler) mergeExpression(e *celenv.Expression, current place, at jsontree.Pointer) value {
	at = below(at, merge.ComputedKey)
	result := resultOf(e, c.evaluate(e, at), at)
	merged := c.let("result", result.value, func(v value) value { return c.mergeResult(result.holding(v), current) })
	if t := current.t; !c.overwrites() && (t.Shape < kubeschema.List || t.Shape == kubeschema.List && t.Identity == nil) {
		// The expression must not run, and so perhaps fail, where it has nothing to fill in.
		return choose(current.isNull(), merged, current.known())
	}
	return merged
}
