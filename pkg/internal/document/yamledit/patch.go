package yamledit

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// origins leads from a map or list that was edited to the one that it was made from.
type origins map[*jsontree.Node]*jsontree.Node

func (o origins) of(value *jsontree.Node) *jsontree.Node {
	if origin, edited := o[value]; edited {
		return origin
	}
	return value
}

// patcher applies edits to a value, and remembers which list item became which.
type patcher struct {
	origins origins
}

// apply makes edits whose paths all lead through value, which is depth tokens down.
func (p patcher) apply(value *jsontree.Node, edits []jsontree.Edit, depth int) (edited *jsontree.Node, err error) {
	switch {
	case slices.ContainsFunc(edits, func(edit jsontree.Edit) bool { return len(edit.Path) <= depth }):
		return nil, errors.New("a patch cannot replace the whole document")
	case value.Kind() == jsontree.Object:
		edited, err = p.members(value, edits, depth)
	case value.Kind() == jsontree.Array:
		edited, err = p.items(value, edits, depth)
	default:
		return nil, misfit(edits[0])
	}
	p.origins[edited] = p.origins.of(value)
	return edited, err
}

// nextRun splits off the first edit if it ends at this depth, and otherwise
// all the leading edits that go on through the same child. So each map or list
// is copied once, however many edits are below it.
func nextRun(edits []jsontree.Edit, depth int) (run, rest []jsontree.Edit, below bool) {
	n := 0
	for n < len(edits) && len(edits[n].Path) > depth+1 && edits[n].Path[depth] == edits[0].Path[depth] {
		n++
	}
	return edits[:max(n, 1)], edits[max(n, 1):], n > 0
}

func (p patcher) members(object *jsontree.Node, edits []jsontree.Edit, depth int) (*jsontree.Node, error) {
	var changes []jsontree.Member
	position := map[string]int{}
	for len(edits) > 0 {
		run, rest, below := nextRun(edits, depth)
		key := run[0].Path[depth]
		if _, seen := position[key]; !seen {
			position[key] = len(changes)
			changes = append(changes, jsontree.Member{Key: key, Value: object.Get(key)})
		}
		var err error
		switch member := &changes[position[key]]; {
		case below:
			member.Value, err = p.apply(member.Value, run, depth+1)
		case run[0].Op != jsontree.Add && member.Value == nil:
			err = misfit(run[0])
		default:
			member.Value = run[0].Value
		}
		if err != nil {
			return nil, err
		}
		edits = rest
	}
	return object.With(changes...), nil
}

func (p patcher) items(list *jsontree.Node, edits []jsontree.Edit, depth int) (*jsontree.Node, error) {
	items := slices.Clone(list.Items())
	for len(edits) > 0 {
		run, rest, below := nextRun(edits, depth)
		inserts := !below && run[0].Op == jsontree.Add
		i, err := strconv.Atoi(run[0].Path[depth])
		switch {
		case err != nil || i < 0 || i > len(items) || i == len(items) && !inserts:
			err = misfit(run[0])
		case below:
			items[i], err = p.apply(items[i], run, depth+1)
		case inserts:
			items = slices.Insert(items, i, run[0].Value)
		case run[0].Op == jsontree.Remove:
			items = slices.Delete(items, i, i+1)
		default:
			items[i] = run[0].Value
		}
		if err != nil {
			return nil, err
		}
		edits = rest
	}
	return list.WithItems(items), nil
}

func misfit(edit jsontree.Edit) error {
	return fmt.Errorf("cannot %s %s: the document has no such place", edit.Op, edit.Path)
}
