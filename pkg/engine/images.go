package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// maxImageQueries is how many different things one request may ask of registries.
const maxImageQueries = 128

var (
	errNoRegistries = errors.New("no registry may be asked; name its host with --registry, or in the chart's registries")
	errImageQueries = fmt.Errorf("a request can ask registries at most %d things", maxImageQueries)
)

// Answer implements celenv.Registry. It never waits. It notes a new query instead, so
// that those for all of a step's containers can be sent together once the step has run.
func (t *turn) Answer(query ImageQuery) (answer ImageAnswer, known bool) {
	if digest := t.call.inherited[query.Reference]; digest != "" {
		if query.Part == ImageDigest {
			return ImageAnswer{Digest: digest}, true
		}
		query = celenv.QueryAt(query, digest)
	}
	answer, known = t.call.images[query]
	switch {
	case known, slices.Contains(t.unanswered, query):
		return answer, known
	case len(t.call.images)+len(t.unanswered) >= maxImageQueries:
		return ImageAnswer{Err: errImageQueries}, true
	default:
		t.unanswered = append(t.unanswered, query)
		return ImageAnswer{}, false
	}
}

// askRegistries keeps each answer for the rest of the request. The wait is no rule's own time.
func (c *call) askRegistries(queries []ImageQuery) {
	answers := slices.Repeat([]ImageAnswer{{Err: errNoRegistries}}, len(queries))
	if c.options.Registries != nil {
		ctx, end := c.clock.startRegistryLookup(c.ctx)
		defer end()
		answers = c.options.Registries.Ask(ctx, queries)
	}
	if c.images == nil {
		c.images = map[ImageQuery]ImageAnswer{}
	}
	for i, query := range queries {
		c.images[query] = answers[i]
	}
}
