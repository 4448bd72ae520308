package yamlread

import (
	"errors"
	"fmt"

	"go.yaml.in/yaml/v3"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// embeddedAllowance takes the place of aliasAllowance for a text that is not a file.
const embeddedAllowance = 256 << 10

// EmbeddedAliasValues is how many values aliases can add to an embedded text, however short it is.
const EmbeddedAliasValues = embeddedAllowance / aliasNodeCost

// ReadEmbedded returns the value of a text that an object holds, such as an annotation. The
// text has at most one document, and is null if it has none.
//
// It reads what ReadManifests reads. But anyone may have written the text, and a request
// waits for the result, so the work stays in proportion to the text: aliases may add less,
// and the text is not parsed again to find the very line of a fault.
func ReadEmbedded(text []byte) (*jsontree.Node, error) {
	var result *jsontree.Node
	budget := copyBudget(embeddedAllowance + aliasRatio*len(text))
	for section := range sections(text) {
		for _, source := range split(section) {
			syntax, err := parse(source)
			if err != nil {
				return nil, err
			}
			if syntax == nil {
				continue
			}
			if !budget.covers(syntax, 0) {
				return nil, fmt.Errorf("aliases and merges copy more than %d KiB plus %d times the size of the text", embeddedAllowance>>10, aliasRatio)
			}
			value, fault := newUnlimitedConverter(source).value(syntax, syntax.Line)
			if fault != nil {
				return nil, fmt.Errorf("line %d: %s", source.linesBefore+fault.Line, fault.Cause)
			}
			if value.IsNull() {
				continue
			}
			if result != nil {
				return nil, errors.New("there is more than one document")
			}
			result = value
		}
	}
	if result == nil {
		return jsontree.NewNull(), nil
	}
	return result, nil
}

// copyBudget is how many more bytes aliases and merges may copy.
type copyBudget int

// covers charges for a value that is copied some number of times, and reports whether
// the budget lasted. What an alias stands for is copied once, and so are the members
// of a map for each << that leads to it.
func (b *copyBudget) covers(n *yaml.Node, copies int) bool {
	*b -= copyBudget(copies * (aliasNodeCost + len(n.Value)))
	if *b < 0 {
		return false
	}
	if n.Kind == yaml.AliasNode {
		return b.covers(n.Alias, max(copies, 1))
	}
	for i, child := range n.Content {
		childCopies := copies
		if n.Kind == yaml.MappingNode && i%2 == 1 && IsMerge(n.Content[i-1]) {
			childCopies++
		}
		if !b.covers(child, childCopies) {
			return false
		}
	}
	return true
}
