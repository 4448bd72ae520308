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

func (c *call) isBloated(object *jsontree.Node) bool {
	return object.SizeUpTo(c.maxSize()+1) > c.maxSize()
}

// dropBloating fails the rule that added the most.
func (c *call) dropBloating() {
	growth := func(ch change) int { return ch.after.SizeUpTo(2*c.maxSize()) - ch.before.SizeUpTo(2*c.maxSize()) }
	largest := slices.MaxFunc(c.changes, func(a, b change) int { return cmp.Compare(growth(a), growth(b)) })
	c.drop(largest.run, errGrowth)
}
