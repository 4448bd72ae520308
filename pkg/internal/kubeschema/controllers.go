package kubeschema

import (
	"math"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// ClaimedByLabels reports whether controllers find their objects of this kind by a selector.
func (k *Kind) ClaimedByLabels() bool {
	return k.GroupKind == PodKind || k.GroupKind == replicaSet || k.GroupKind == GroupKind{Group: "apps", Kind: "ControllerRevision"}
}

// WorkLimit is a field of a spec that stops running pods if it is tightened.
type WorkLimit struct {
	Field string
	// allowance grows with how much work a value of the field lets go on.
	allowance func(*jsontree.Node) int64
}

// Tighter reports whether one value of the field allows less than another.
func (l WorkLimit) Tighter(a, b *jsontree.Node) bool { return l.allowance(a) < l.allowance(b) }

var (
	deadline = WorkLimit{"activeDeadlineSeconds", numberOr(math.MaxInt64)}

	workLimits = map[GroupKind][]WorkLimit{
		PodKind: {deadline},
		JobKind: {
			deadline,
			{"maxFailedIndexes", numberOr(math.MaxInt64)},
			// These two get a default if they are removed, which may be lower than what they were.
			{"backoffLimit", numberOr(6)},
			{"parallelism", numberOr(1)},
			{"suspend", func(suspend *jsontree.Node) int64 {
				if suspend.Text() == "true" {
					return 0
				}
				return 1
			}},
		},
	}
)

func numberOr(absent int64) func(*jsontree.Node) int64 {
	return func(value *jsontree.Node) int64 {
		number, err := strconv.ParseInt(value.Text(), 10, 64)
		if err != nil {
			return absent
		}
		return number
	}
}

// WorkLimits returns those of a stored object whose work has started and not ended.
func (k *Kind) WorkLimits(stored *jsontree.Node) []WorkLimit {
	limits := workLimits[k.GroupKind]
	if limits == nil || stored.Get("status", "startTime").IsNull() || !stored.Get("status", "completionTime").IsNull() {
		return nil
	}
	return limits
}
