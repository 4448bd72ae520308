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
	for _, rule := range rules {
		sizes[rule.Name] += sizeOf(rule)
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
		excess -= sizes[name] - sizeOf(storedRule{Name: name})
	}

	var listed []storedRule
	var names []string
	for _, rule := range rules {
		if isUnlisted[rule.Name] || len(rule.Edits) == 0 {
			names = append(names, rule.Name)
		} else {
			listed = append(listed, rule)
		}
	}
	rules = append(listed, byNameAlone(names)...)
	for excess > 0 && len(rules) > 0 {
		excess -= sizeOf(rules[len(rules)-1])
		rules = rules[:len(rules)-1]
	}
	return rules
}
