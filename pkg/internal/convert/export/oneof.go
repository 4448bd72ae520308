package export

import (
	"maps"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func rivals(t *kubeschema.Type, key string) []string {
	return slices.DeleteFunc(slices.Clone(t.Rivals(key)), func(rival string) bool { return rival == key })
}

// mergeExclusive is one round of merge.Merger.exclusive.
func (c *compiler) mergeExclusive(p part, parent place) value {
	parent.reach.effects |= entangled
	var variants []string
	if p.key == kubeschema.Discriminator {
		variants = slices.Sorted(maps.Keys(parent.t.Variants))
	}
	allows := func(v value, variant string) value { return equal(v, quote(parent.t.Variants[variant])) }
	if !c.overwrites() {
		merged := c.let("new", c.mergePart(p, parent), func(v value) value {
			var forbids []value
			for _, variant := range variants {
				forbids = append(forbids, and(not(parent.get(variant).isNull()), not(allows(v, variant))))
			}
			return choose(or(forbids...), parent.or(emptyMap), parent.with(entry{p.key, v}))
		})
		return choose(c.hasRival(p.key, parent), parent.or(emptyMap), merged)
	}
	return c.let("new", p.merge(parent.field(p.key)), func(v value) value {
		entries := []entry{{p.key, unlessDropped(p, parent, v)}}
		for _, rival := range rivals(parent.t, p.key) {
			entries = append(entries, entry{rival, null})
		}
		for _, variant := range variants {
			entries = append(entries, entry{variant, choose(allows(v, variant), parent.get(variant), null)})
		}
		for _, e := range entries[1:] {
			if parent.value != null {
				parent.reach.enter(e.key).effects |= cleared
			}
		}
		merged := parent.with(entries...)
		if zero := zeroOf(parent.t, p.key); p.zero && zero != null {
			merged = choose(and(p.besideRival, equal(v, zero)), parent.with(entries[0]), merged)
		}
		return choose(v.isNull(), parent.or(emptyMap), merged)
	})
}

// hasRival tests whether a field of the map leaves no room for key.
func (c *compiler) hasRival(key string, parent place) value {
	if parent.value == null {
		return no
	}
	var tests []value
	var plain []string
	for _, rival := range rivals(parent.t, key) {
		if zero := zeroOf(parent.t, rival); zero != null {
			tests = append(tests, not(equal(parent.get(rival).or(zero), zero)))
		} else {
			plain = append(plain, rival)
		}
	}
	if plain != nil {
		tests = append(tests, c.each(quoteAll(plain), "exists", func(rival value) value { return not(parent.at(rival).isNull()) }))
	}
	if needs, ok := parent.t.Variants[key]; ok {
		tests = append(tests, not(equal(parent.get(kubeschema.Discriminator).or(quote(needs)), quote(needs))))
	}
	return or(tests...)
}
