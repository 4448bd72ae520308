package rule

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// onlyMetadata begins each message about a step that a rule with a wildcard cannot have.
const onlyMetadata = "a rule with a wildcard in match.kinds may write only metadata.labels and metadata.annotations"

// checkBesideWildcard refuses the fields of a rule that make no sense with a wildcard.
func (c *checker) checkBesideWildcard(spec v1alpha1.MutationSpec) {
	if len(spec.Match.Subresources) > 0 {
		c.reportf(place(atMatch, "subresources"), "a wildcard in match.kinds stands for no subresource; name the kinds")
	}
	if spec.PodTemplatePath != "" {
		c.reportf(place(atSpec, "podTemplatePath"), "%s, so it has no use for this", onlyMetadata)
	}
}

// metadataSteps returns the steps that write only the object's own labels and annotations, and
// reports the others. Nothing else has the same place and the same meaning in every kind.
func (c *checker) metadataSteps(steps []stepSource) []stepSource {
	var allowed []stepSource
	for _, step := range steps {
		before := len(c.problems)
		c.checkMetadataStep(step)
		if len(c.problems) == before {
			allowed = append(allowed, step)
		}
	}
	return allowed
}

func (c *checker) checkMetadataStep(step stepSource) {
	switch {
	case step.Target != v1alpha1.TargetObject:
		c.reportf(place(step.at, "target"), "%s of the object itself; for target %s, name the kinds", onlyMetadata, step.Target)
	case len(step.Each) > 0:
		c.reportf(place(step.at, "each"), "%s, which are in no list; for each, name the kinds", onlyMetadata)
	case step.Action == ActionRemove:
		for i, path := range step.Remove {
			// A path that is empty has been reported already.
			if len(path) > 0 && !isInLabelsOrAnnotations(path.MapKeys()) {
				c.reportf(itemsOf(step.at, "remove")(i), "%s; to remove %s, name the kinds", onlyMetadata, path)
			}
		}
	default:
		c.checkMetadataFragment(step.fragment, step.fragmentAt, nil)
	}
}

// checkMetadataFragment checks the part of a fragment that some keys lead to.
func (c *checker) checkMetadataFragment(part *jsontree.Node, fragmentAt jsontree.Pointer, keys []string) {
	for _, member := range part.Members() {
		below := append(slices.Clip(keys), member.Key)
		at := place(fragmentAt, below...)
		switch {
		case isInLabelsOrAnnotations(below):
			// Whatever is written or computed there is a label or an annotation.
		case member.Key == merge.ComputedKey:
			c.reportf(at, "%s, and this could compute more; move %s below labels or annotations", onlyMetadata, merge.ComputedKey)
		case slices.Equal(below, []string{"metadata"}):
			c.checkMetadataFragment(member.Value, fragmentAt, below)
		default:
			c.reportf(at, "%s; to write %s, name the kinds", onlyMetadata, strings.Join(below, "."))
		}
	}
}

func isInLabelsOrAnnotations(keys []string) bool {
	return len(keys) >= 2 && keys[0] == "metadata" && (keys[1] == "labels" || keys[1] == "annotations")
}
