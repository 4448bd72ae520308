package engine

import (
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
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
	if t.call.images == nil {
		t.call.images = t.call.inheritedDigests()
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
	for i, query := range queries {
		c.images[query] = answers[i]
	}
}

// inheritedDigests returns the answers that a request brings with it: the digests that our edits
// put in some other object. So a Pod runs the digest of its template, and an undo or a backup
// that of its time, wherever the tag has gone. A digest that is stored here is asked for anew.
func (c *call) inheritedDigests() map[ImageQuery]ImageAnswer {
	answers := map[ImageQuery]ImageAnswer{}
	if !c.hasRecord {
		return answers
	}
	h := c.history()
	inherited := c.imagesIn(h.Bare).Difference(c.imagesIn(c.start.Object)).Difference(c.imagesIn(h.OldBare))
	for _, image := range sets.List(inherited) {
		if query, digest := celenv.Unpin(image); digest != "" {
			answers[query] = ImageAnswer{Digest: digest}
		}
	}
	return answers
}

func (c *call) imagesIn(object *jsontree.Node) sets.Set[string] {
	images := sets.New[string]()
	for _, pod := range c.describedKind().Pods(c.objectType(), object).Nodes() {
		for _, list := range kubeschema.ContainerLists {
			for _, container := range pod.Get("spec", list).Items() {
				images.Insert(container.Get("image").Text())
			}
		}
	}
	return images
}
