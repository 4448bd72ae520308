package offline

import (
	"fmt"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/yamlread"
)

// A List has one Result, so what comes of each page is kept until the last page is done.
// It is kept as JSON, since its parsed form is many times as large.

// packedOutcomes are the outcomes of a List's objects, in order.
type packedOutcomes []packedOutcome

// packedOutcome has a JSON Patch in place of the outcome's Edits.
type packedOutcome struct {
	outcome Outcome
	patch   []byte
}

func (p *packedOutcomes) add(outcomes []Outcome) {
	for _, outcome := range outcomes {
		patch := jsontree.EncodePatch(outcome.Edits)
		outcome.Edits = nil
		*p = append(*p, packedOutcome{outcome: outcome, patch: patch})
	}
}

// all yields each outcome with its Edits.
func (p packedOutcomes) all(yield func(int, Outcome) bool) {
	for i, packed := range p {
		// Neither can fail on what EncodePatch wrote.
		patch, _ := jsontree.Parse(packed.patch)
		packed.outcome.Edits, _ = jsontree.EditsOf(patch)
		if !yield(i, packed.outcome) {
			return
		}
	}
}

// packedItems is the start of a JSON object with the items of a List, as the rules left them.
type packedItems struct{ text []byte }

func (p *packedItems) add(page *jsontree.Node) {
	for _, item := range page.Get(yamlread.ItemsKey).Items() {
		if p.text == nil {
			p.text = fmt.Appendf(nil, `{%q:[`, yamlread.ItemsKey)
		} else {
			p.text = append(p.text, ',')
		}
		p.text = append(p.text, item.JSON()...)
	}
}

// putInto returns a page with all the items. They stay text unless somebody looks inside them.
func (p *packedItems) putInto(page *jsontree.Node) (*jsontree.Node, error) {
	list, err := jsontree.Parse(append(p.text, "]}"...))
	if err != nil {
		return nil, fmt.Errorf("reading the changed List: %w", err)
	}
	return page.With(list.Members()...), nil
}
