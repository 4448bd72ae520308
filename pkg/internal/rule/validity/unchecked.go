package validity

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// IsUnchecked reports whether a place has the type of something that is validated
// elsewhere, though the API server takes any value there and copies it nowhere.
// The keys lead from the top of an object, and pass over list items.
func IsUnchecked(kind *kubeschema.Kind, keys []string) bool {
	isBelow := func(start []string, more ...string) bool {
		place := slices.Concat(start, more)
		return len(keys) >= len(place) && slices.Equal(keys[:len(place)], place)
	}
	isInOwners := func(template fieldpath.Path) bool {
		return len(template) > 0 && isBelow(template.MapKeys(), "metadata", "ownerReferences")
	}
	switch {
	case slices.ContainsFunc(kind.PodPaths, isInOwners):
		return true
	case !kind.Builtin:
		return false
	case kind.Kind == "CronJob":
		meta := []string{"spec", "jobTemplate", "metadata"}
		return isBelow(meta, "ownerReferences") || isBelow(meta, "finalizers")
	case kind.Kind == "HorizontalPodAutoscaler":
		return isBelow([]string{"spec", "metrics"}) && slices.Contains(keys, "selector")
	default:
		return false
	}
}
