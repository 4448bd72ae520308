package kubeschema

import (
	"math"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// Controller returns the reference to the owner that controls an object, or nil.
func Controller(object *jsontree.Node) *jsontree.Node {
	for _, owner := range object.Get("metadata", "ownerReferences").Items() {
		if owner.Get("controller").Text() == "true" {
			return owner
		}
	}
	return nil
}

// ClaimedByLabels reports whether controllers find their objects of this kind by a selector.
// A Binding counts, since its labels become its Pod's.
func (k *Kind) ClaimedByLabels() bool {
	controllerRevision := GroupKind{Group: "apps", Kind: "ControllerRevision"}
	return k.GroupKind == PodKind || k.GroupKind == replicaSet || k.GroupKind == controllerRevision ||
		k.Subresource == BindingSubresource
}

// RollsOut reports whether a change to the kind's pod template replaces the pods that are
// running. A custom kind's controller is taken to do so, as Knative's and Argo's do.
func (k *Kind) RollsOut() bool {
	return k.HasPod && !k.Builtin || k.GroupKind == deployment || k.GroupKind == statefulSet || k.GroupKind == daemonSet
}

// WorkLimit is a field of a spec that stops running pods if it is tightened.
type WorkLimit struct {
	Field string
	// allowance ranks the values of the field: the more work a value allows, the higher.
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
			// Removing either of these two gives it its default, which may be lower than its old value.
			{"backoffLimit", numberOr(6)},
			{"parallelism", numberOr(1)},
			{"suspend", zeroIfSuspended},
		},
	}
)

func zeroIfSuspended(suspend *jsontree.Node) int64 {
	if suspend.Text() == "true" {
		return 0
	}
	return 1
}

// numberOr ranks a field by its number, or by the given one if the field is absent.
func numberOr(absent int64) func(*jsontree.Node) int64 {
	return func(value *jsontree.Node) int64 {
		number, err := strconv.ParseInt(value.Text(), 10, 64)
		if err != nil {
			return absent
		}
		return number
	}
}

// WorkLimits returns the kind's limits if oldObject is running: its work has
// started, and has not ended. Otherwise there are no pods that a limit could stop.
func (k *Kind) WorkLimits(oldObject *jsontree.Node) []WorkLimit {
	limits := workLimits[k.GroupKind]
	if limits == nil || !isRunning(oldObject) {
		return nil
	}
	return limits
}

func isRunning(object *jsontree.Node) bool {
	started := !object.Get("status", "startTime").IsNull()
	completed := !object.Get("status", "completionTime").IsNull()
	return started && !completed
}
