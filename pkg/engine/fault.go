package engine

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/document/replay"
)

// prove returns the patch that makes the intended object, and that object, if the patch passes verification.
func (c *call) prove(intended *jsontree.Node) (patch, object []byte, err error) {
	edits := jsontree.Diff(c.sent, intended)
	if len(edits) == 0 {
		return nil, nil, nil
	}
	patch, object = c.encode(edits), intended.JSON()
	if err := replay.Patch(c.request.Object.Raw, patch, object, c.regions()...); err != nil {
		return nil, nil, err
	}
	return patch, object, nil
}

// reportUnproven fails the rules that had a part in a patch which did not pass verification.
func (c *call) reportUnproven(result *Result, err error, traces map[*run]*RuleTrace) {
	var names []string
	denies := false
	for _, r := range c.runs {
		if trace := traces[r]; trace != nil && trace.Outcome == Applied {
			names, denies = append(names, fmt.Sprintf("%q", r.Name)), denies || r.Denies()
		}
	}
	result.Fault = &Fault{FaultVerification, err.Error()}
	result.dropEdits(Failed, "verification: "+err.Error())
	result.say(denies, "verification failed, so nothing was changed by %s: %v", brief(names), err)
}

// regions are the parts of the object whose Go types are known.
func (c *call) regions() []replay.Region {
	plan := c.changes[0].run.plan
	if plan.Kind.Builtin {
		return []replay.Region{{Type: plan.Version.Go}}
	}
	regions := []replay.Region{{Path: []string{"metadata"}, Type: reflect.TypeFor[metav1.ObjectMeta]()}}
	for _, write := range c.checks() {
		if write.Kind.Pod(c.sent) != nil {
			regions = append(regions, replay.Region{Path: write.Kind.PodPath, Type: reflect.TypeFor[corev1.PodTemplateSpec]()})
		}
	}
	return regions
}

var errPanic = errors.New("internal error in kubegraft; see the webhook's log")

// containPanic, when deferred, makes a panic the failure of one rule. Objects
// are never changed in place, so the other rules' work is intact.
func (c *call) containPanic(r *run) {
	if cause := recover(); cause != nil {
		r.failure = errPanic
		c.fault = cmp.Or(c.fault, panicFault(cause))
	}
}

func panicFault(cause any) *Fault {
	// Only the runtime's own messages are sure to quote nothing of the object.
	what := fmt.Sprintf("%T", cause)
	if err, ok := cause.(runtime.Error); ok {
		what = err.Error()
	}
	return &Fault{FaultPanic, what + "\n" + string(debug.Stack())}
}

// recovered is the answer after a panic that is no one rule's: no change, unless a rule insists on running.
func (c *call) recovered(cause any) Result {
	result := Result{Fault: panicFault(cause)}
	// A rule that has not had its turn may match.
	insists := func(r *run) bool { return r.Denies() && (r.matched || r.failure != nil || r.skipped == "") }
	if i := slices.IndexFunc(c.runs, insists); i >= 0 {
		result.say(true, "rule %q could not run, because of an internal error in kubegraft", c.runs[i].Name)
	} else {
		result.say(false, "internal error, so the object is unchanged; see the webhook's log")
	}
	return result
}
