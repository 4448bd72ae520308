package offline

import (
	"context"
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// pageSize is about how many bytes of a List's items are parsed at once.
const pageSize = 8 << 10

// mutatePages has the result that mutateObjects and revise would have for the whole List.
func (m *Mutator) mutatePages(ctx context.Context, rules *rule.Set, file *yamledit.File, list yamlread.Paged) (Result, error) {
	var outcomes []Outcome
	var items itemsText
	revision := yamledit.NewPagedRevision(list)
	isRevised := true
	for page := range list.Pages() {
		ofPage, err := m.mutateObjects(ctx, rules, page.Document)
		if err != nil {
			return Result{}, err
		}
		outcomes = append(outcomes, ofPage...)
		if isRevised {
			var value *jsontree.Node
			value, isRevised = revision.Revise(page, documentEdits(page.Document, ofPage))
			items.add(value)
		}
	}
	if !isRevised {
		whole, err := list.Whole()
		if err != nil {
			return Result{}, err
		}
		return m.revise(file, whole, outcomes)
	}
	file.AddPaged(revision)
	value, err := items.putInto(list.First.Value)
	return Result{Value: value, Outcomes: outcomes}, err
}

// itemsText gathers the items of pages as JSON, since their parsed form is many times as large.
type itemsText struct{ text []byte }

func (t *itemsText) add(page *jsontree.Node) {
	for _, item := range page.Get(yamlread.ItemsKey).Items() {
		if t.text == nil {
			t.text = []byte(`{"items":[`)
		} else {
			t.text = append(t.text, ',')
		}
		t.text = append(t.text, item.JSON()...)
	}
}

// putInto returns a page with all the items. They stay text unless somebody looks inside them.
func (t *itemsText) putInto(page *jsontree.Node) (*jsontree.Node, error) {
	parsed, err := jsontree.Parse(append(t.text, "]}"...))
	if err != nil {
		return nil, fmt.Errorf("reading the changed List: %w", err)
	}
	return page.With(parsed.Members()...), nil
}
