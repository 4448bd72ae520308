package record

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// contents are the texts by which a list item can be recognised. Each is equal for equal values.
type contents struct {
	name string
	// recorded has the item's templates as they are, but only if they have a record. own has them without our edits.
	recorded, own string
	// beside has all that is not in a template. words has only the strings of that, which scaling leaves alone.
	beside, words string
}

// contentsOf takes the paths that lead from an item of the list to its templates.
func (h *History) contentsOf(paths []fieldpath.Path, t *kubeschema.Type, list *jsontree.Node) []contents {
	all := make([]contents, len(list.Items()))
	for i, item := range list.Items() {
		templates := kubeschema.PodsBelow(paths, t.Item(), item)
		nodes := templates.Nodes()
		own := make([]*jsontree.Node, len(nodes))
		for j, place := range templates.Places() {
			record, _ := Parse(annotationOf(nodes[j])) // A damaged record is as good as none.
			own[j], _ = undoer{finder: &h.finder, t: place.Type}.undo(withoutAnnotation(nodes[j]), record.Edits)
		}
		beside := templates.Edit(item, func(int, *jsontree.Node) *jsontree.Node { return nil })
		all[i] = contents{
			name:   t.IdentityOf(item),
			own:    textOf(jsontree.NewArray(own...), (*jsontree.Node).IsScalar),
			beside: textOf(beside, (*jsontree.Node).IsScalar),
			words:  textOf(beside, func(value *jsontree.Node) bool { return value.Kind() == jsontree.String }),
		}
		if slices.ContainsFunc(nodes, func(template *jsontree.Node) bool { return annotationOf(template) != "" }) {
			all[i].recorded = textOf(jsontree.NewArray(nodes...), (*jsontree.Node).IsScalar)
		}
	}
	return all
}

// textOf spells out those of a value's scalars that count, with their places. The order
// of keys makes no difference, and neither does a map that has nothing in it.
func textOf(value *jsontree.Node, counts func(scalar *jsontree.Node) bool) string {
	if counts(value) {
		return strconv.Quote(value.Text())
	}
	var parts []string
	add := func(token string, part *jsontree.Node) {
		if text := textOf(part, counts); text != "" {
			parts = append(parts, strconv.Quote(token)+"("+text+")")
		}
	}
	for i, item := range value.Items() {
		add(strconv.Itoa(i), item)
	}
	for _, m := range value.Members() {
		add(m.Key, m.Value)
	}
	slices.Sort(parts)
	return strings.Join(parts, "")
}

// pairByContents returns, for each item that was sent, the index of its partner among the others, or
// jsontree.Unpaired. It goes from the strongest likeness to the weakest. Where in doubt it
// pairs the items whose templates are alike, since only their pods could restart needlessly.
func pairByContents(sent, others []contents) []int {
	p := pairing{sent: sent, others: others, isTaken: make([]bool, len(others))}
	p.indexes = slices.Repeat([]int{jsontree.Unpaired}, len(sent))

	// Strings that just one item has in each list are as good as a name.
	inSent, inOthers := countWords(sent), countWords(others)
	p.pairBy(func(c contents) (contents, bool) {
		return contents{words: c.words}, c.words != "" && inSent[c.words] == 1 && inOthers[c.words] == 1
	})
	p.pairBy(func(c contents) (contents, bool) {
		return contents{words: c.words, recorded: c.recorded}, c.recorded != ""
	})
	if len(sent) != len(others) {
		// Numbers can show which of two like items has come or gone. While none has, two
		// that have swapped their numbers are more likely to have been scaled than moved.
		p.pairBy(func(c contents) (contents, bool) { return contents{beside: c.beside, own: c.own}, true })
	}
	p.pairBy(func(c contents) (contents, bool) { return contents{words: c.words, own: c.own}, true })
	p.pairBy(func(c contents) (contents, bool) { return contents{own: c.own}, true })
	p.pairBy(func(c contents) (contents, bool) { return contents{beside: c.beside}, true })
	p.pairBy(func(c contents) (contents, bool) { return contents{words: c.words}, true })
	p.pairBy(func(contents) (contents, bool) { return contents{}, true })
	return p.indexes
}

func countWords(items []contents) map[string]int {
	counts := map[string]int{}
	for _, item := range items {
		counts[item.words]++
	}
	return counts
}

type pairing struct {
	sent, others []contents
	// indexes has the partner of each of sent, and isTaken marks those among others.
	indexes []int
	isTaken []bool
}

// pairBy pairs the free items that have the same name and are alike in one aspect, which an item may lack.
// Of several such items it takes the one at the same place, and otherwise the first.
func (p *pairing) pairBy(aspect func(contents) (part contents, has bool)) {
	keyOf := func(c contents) (contents, bool) {
		key, has := aspect(c)
		key.name = c.name
		return key, has
	}
	for i := range min(len(p.sent), len(p.others)) {
		key, has := keyOf(p.sent[i])
		otherKey, _ := keyOf(p.others[i])
		if has && key == otherKey && p.indexes[i] == jsontree.Unpaired && !p.isTaken[i] {
			p.indexes[i], p.isTaken[i] = i, true
		}
	}

	free := map[contents][]int{}
	for index, other := range p.others {
		if key, has := keyOf(other); has && !p.isTaken[index] {
			free[key] = append(free[key], index)
		}
	}
	for i, item := range p.sent {
		key, has := keyOf(item)
		if has && p.indexes[i] == jsontree.Unpaired && len(free[key]) > 0 {
			p.indexes[i], free[key] = free[key][0], free[key][1:]
			p.isTaken[p.indexes[i]] = true
		}
	}
}
