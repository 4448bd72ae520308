package expr

import (
	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
)

// evaluatorOf returns an evaluator with a budget of its own, whose only variable is the object.
func evaluatorOf(object *jsontree.Node) *Evaluator {
	return &Evaluator{Budget: &Budget{}, Variables: func(name string) (*jsontree.Node, error) {
		if name != Object {
			return nil, ErrNoVariable
		}
		return object, nil
	}}
}
