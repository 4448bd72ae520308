package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// maxGrowth is the API server's limit for a whole request. An object that has gained
// so much could never be sent again, and checking it would take the time of all the rules.
const maxGrowth = 3 << 20

var errGrowth = fmt.Errorf("it would add more than %d MiB to the object", maxGrowth>>20)

func (c *call) maxSize() int { return len(c.request.Object.Raw) + maxGrowth }

func (c *call) isTooLarge(mutated *jsontree.Node) bool {
	return mutated.SizeUpTo(c.maxSize()+1) > c.maxSize()
}

func (c *call) ruleThatAddedMost() *candidate {
	// Measuring stops well past the limit, since a rule can describe an object of any size.
	size := func(object *jsontree.Node) int { return object.SizeUpTo(2 * c.maxSize()) }
	growth := func(ch change) int { return size(ch.after) - size(ch.before) }
	largest := slices.MaxFunc(c.changes, func(a, b change) int { return cmp.Compare(growth(a), growth(b)) })
	return largest.rule
}
