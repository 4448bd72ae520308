package repair

import (
	"fmt"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// wrap returns value inside the parents that p lacks. A nil value leaves the
// innermost one empty.
func (p place) wrap(value *jsontree.Node) (*jsontree.Node, error) {
	for level := len(p.path) - 1; p.values[level].IsNull(); level-- {
		parent := p.path[:level]
		token := p.path[level]
		// The only place in a new list is its first, and the path must end there.
		isFirstItem := token == jsontree.End || token == "0"
		isLastToken := level == len(p.path)-1
		switch {
		case p.hints[level].isScalar():
			return nil, fmt.Errorf("%s is a single value in Kubernetes, so nothing can be below it", show(parent))
		case !p.needsList(level):
			value = jsontree.NewObject().With(jsontree.Member{Key: token, Value: value})
		case token != jsontree.End && !isIndex(token):
			return nil, fmt.Errorf("%s is a list in Kubernetes, and %.50q is not an index", show(parent), token)
		case !isFirstItem && !p.hints[level].known():
			return nil, fmt.Errorf("%s does not exist, and %s could be an index or a key; add the whole list or map", show(parent), token)
		case !isFirstItem || !isLastToken:
			return nil, pastTheEnd(token, parent, 0)
		case value == nil:
			value = jsontree.NewArray()
		default:
			value = jsontree.NewArray(value)
		}
	}
	return value, nil
}

// missingItem returns an error if the path goes through an item of a list that is missing.
func (p place) missingItem() error {
	for level, token := range p.path {
		if p.values[level].IsNull() && p.needsList(level) {
			return pastTheEnd(printable(token), p.path[:level], 0)
		}
	}
	return nil
}

// needsList reports whether the missing parent at a level is a list. The schema
// decides, and where it is silent, the token that follows.
func (p place) needsList(level int) bool {
	if p.hints[level].known() {
		return p.hints[level].Shape == kubeschema.List
	}
	return p.path[level] == jsontree.End || isIndex(p.path[level])
}

func isIndex(token string) bool {
	_, err := strconv.Atoi(token)
	return err == nil
}
