package offline

import (
	"context"

	"github.com/kubegraft/kubegraft/pkg/internal/document/yamledit"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// pageSize is about how many bytes of a List's items are parsed at once.
const pageSize = 8 << 10

// mutatePages has the result that mutateObjects and revise would have for the whole List.
// The rules run on each object just once, even if the List must be revised whole in the end.
func (m *Mutator) mutatePages(ctx context.Context, rules *rule.Set, file *yamledit.File, list yamlread.Paged) (Result, error) {
	var outcomes packedOutcomes
	var items packedItems
	revision := yamledit.NewPagedRevision(list)
	needsWhole := false
	for page := range list.Pages() {
		ofPage, err := m.mutateObjects(ctx, rules, page.Document)
		if err != nil {
			return Result{}, err
		}
		outcomes.add(ofPage)
		if needsWhole {
			continue
		}
		revised, ok := revision.Revise(page, documentEdits(page.Document, ofPage))
		if !ok {
			needsWhole = true
			continue
		}
		items.add(revised)
	}
	if needsWhole {
		return m.reviseWhole(file, list, outcomes)
	}
	file.AddPaged(revision)
	value, err := items.putInto(list.First.Value)
	return Result{Value: value, Outcomes: outcomes.all}, err
}

func (m *Mutator) reviseWhole(file *yamledit.File, list yamlread.Paged, packed packedOutcomes) (Result, error) {
	whole, err := list.Whole()
	if err != nil {
		return Result{}, err
	}
	var outcomes []Outcome
	for _, outcome := range packed.all {
		outcomes = append(outcomes, outcome)
	}
	return m.revise(file, whole, outcomes)
}
