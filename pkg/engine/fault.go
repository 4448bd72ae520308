package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
)

var errPanic = errors.New("internal error in kubegraft; see the webhook's log")

// containPanic, when deferred, makes a panic the failure of one rule. Objects
// are never changed in place, so the other rules' work is intact.
func (c *call) containPanic(r *candidate) {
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

// recovered is the answer after a panic that is no one rule's. The object is let through
// unchanged, unless a rule with onError: Deny has matched it or has not had its turn yet.
func (c *call) recovered(cause any) Result {
	result := Result{Fault: panicFault(cause)}
	insists := func(r *candidate) bool { return r.Denies() && (r.matched || r.failure != nil || r.skipped == "") }
	if i := slices.IndexFunc(c.candidates, insists); i >= 0 {
		result.deny("rule %q could not run, because of an internal error in kubegraft", c.candidates[i].Name)
	} else {
		result.warn("internal error, so the object is unchanged; see the webhook's log")
	}
	return result
}
