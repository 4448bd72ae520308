package engine

import (
	"fmt"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/verify"
)

// prove puts the patch in the result if it passes verification.
func (c *call) prove(result *Result, intended *jsontree.Node, traces map[*run]*RuleTrace) {
	edits := jsontree.Diff(c.sent, intended)
	if len(edits) == 0 {
		return
	}
	patch, object := c.encode(edits), intended.JSON()
	err := verify.Patch(c.request.Object.Raw, patch, object, c.regions()...)
	if err == nil {
		result.Patch, result.Object = patch, object
		return
	}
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
func (c *call) regions() []verify.Region {
	plan := c.changes[0].run.plan
	if plan.Kind.Builtin {
		return []verify.Region{{Type: plan.Version.Go}}
	}
	regions := []verify.Region{{Path: []string{"metadata"}, Type: reflect.TypeFor[metav1.ObjectMeta]()}}
	for _, write := range c.checks() {
		if write.Kind.Pod(c.sent) != nil {
			regions = append(regions, verify.Region{Path: write.Kind.PodPath, Type: reflect.TypeFor[corev1.PodTemplateSpec]()})
		}
	}
	return regions
}

// recovered is the answer after a panic: no change, unless a rule insists on running.
func (c *call) recovered(cause any) Result {
	// Only the runtime's own messages are sure to quote nothing of the object.
	what := fmt.Sprintf("%T", cause)
	if err, ok := cause.(runtime.Error); ok {
		what = err.Error()
	}
	result := Result{Fault: &Fault{FaultPanic, what + "\n" + string(debug.Stack())}}
	if i := slices.IndexFunc(c.runs, func(r *run) bool { return r.Denies() && c.mayMatch(r) }); i >= 0 {
		result.say(true, "rule %q could not run, because of an internal error in kubegraft", c.runs[i].Name)
	} else {
		result.say(false, "internal error, so the object is unchanged; see the webhook's log")
	}
	return result
}

// mayMatch is true unless the rule is known not to match, even if finding out panics again.
func (c *call) mayMatch(r *run) (may bool) {
	if r.plan == nil || r.matched {
		return r.matched
	}
	defer func() { may = recover() != nil || may }()
	reason, err := c.mismatchObject(r, c.sent)
	return reason == "" || err != nil
}
