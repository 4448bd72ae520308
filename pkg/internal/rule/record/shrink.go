package record

import (
	"cmp"
	"maps"
	"slices"
)

// shrink returns entries whose text is shorter by at least excess bytes.
func shrink(rules []storedRule, excess int) []storedRule {
	sizeOf := func(rule storedRule) int { return len(encode(rule)) + len(",") }
	sizes := map[string]int{}
	authors := map[string]Author{}
	for _, rule := range slices.Backward(rules) {
		sizes[rule.Name] += sizeOf(rule)
		authors[rule.Name] = rule.author()
	}
	largestFirst := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int {
		return cmp.Or(cmp.Compare(sizes[b], sizes[a]), cmp.Compare(a, b))
	})

	isUnlisted := map[string]bool{}
	for _, name := range largestFirst {
		if excess <= 0 {
			break
		}
		isUnlisted[name] = true
		excess -= sizes[name] - sizeOf(entryFor(authors[name]))
	}

	var listed []storedRule
	var unlisted []Author
	for _, rule := range rules {
		if isUnlisted[rule.Name] || len(rule.Edits) == 0 {
			unlisted = append(unlisted, rule.author())
		} else {
			listed = append(listed, rule)
		}
	}
	rules = slices.Concat(listed, byNameAlone(unlisted))
	for excess > 0 && len(rules) > 0 {
		excess -= sizeOf(rules[len(rules)-1])
		rules = rules[:len(rules)-1]
	}
	return rules
}

// maxEdits is more than a record can hold, however short they are.
const maxEdits = MaxSize / len(`{"path":"a","was":1}`)

// withoutOversized lists by name alone each rule that has more edits than could fit, before any work is spent on those.
func (r Record) withoutOversized() Record {
	counts := map[Author]int{}
	for _, edit := range r.Edits {
		counts[edit.Author]++
		if counts[edit.Author] == maxEdits {
			r.Unlisted = append(r.Unlisted, edit.Author)
		}
	}
	r.Edits = slices.DeleteFunc(r.Edits, func(edit Edit) bool { return counts[edit.Author] >= maxEdits })
	return r
}
