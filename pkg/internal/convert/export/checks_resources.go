package export

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// checkResource refuses the resources that have further constraints, such as devices and huge pages.
func (e *edit) checkResource() {
	if name := corev1.ResourceName(e.key); name != corev1.ResourceCPU && name != corev1.ResourceMemory && name != corev1.ResourceEphemeralStorage {
		e.unsupported("the resource " + e.key)
	}
	if e.value != nil && !e.isNew && e.step.Containers == nil {
		e.unsupported("editing resources without target: Containers")
	}
}

func requestFits(e *edit) {
	e.checkResource()
	e.step.copied = append(e.step.copied, e.container.keys.child("resources", "limits", e.key)...)
	limit := e.containerAfter(e.newValue(), "resources", "limits", e.key)
	e.avoid(exceeds(e.newValue(), limit), "cannot be more than its limit")
	e.fitsThePod(e.newValue(), e.writesRequest)
}

func (e *edit) writesRequest(request, _ ref) expr {
	if e.overwrites() {
		return yes
	}
	return not(request.has())
}

func limitFits(e *edit) {
	e.checkResource()
	if e.value == nil {
		// Whether a request is a copy of the old limit can no longer be seen, so no later step may write a new one.
		e.step.validityReads = append(e.step.validityReads, e.keys...)
		e.step.copied = append(e.step.copied, e.keys...)
		return
	}
	podLimit := e.pod("spec", "resources", "limits", e.key).or(e.newValue())
	e.avoid(and(not(e.container.isInit), exceeds(e.newValue(), podLimit)), "cannot be more than the pod's limit")

	request := e.inContainer("resources", "requests", e.key)
	isTooLow := exceeds(request.or(e.newValue()), e.newValue())
	if newRequest := partOf(e.container.fragment, "resources", "requests", e.key); newRequest != nil {
		e.requireComplete(e.container.fragment.Get("resources"), *e.place)
		if !e.overwrites() {
			// The old request may stay. And if the new one stands back, the limit would be copied in its place.
			e.avoid(isTooLow, "cannot be less than its request")
			amount, _ := e.result(newRequest, e.source)
			e.fitsThePod(amount, e.writesRequest)
		}
		return
	}

	// The API server copies a limit to a missing request. A set takes out a copy that it makes too high.
	isStaleCopy := func(request, limit ref) expr {
		if !e.overwrites() {
			return no
		}
		return and(exceeds(request.or(e.newValue()), e.newValue()), request.is(limit.or(emptyText)))
	}
	isStale := isStaleCopy(request, e.current)
	e.avoid(and(isTooLow, not(isStale)), "cannot be less than its request")
	e.fitsThePod(e.newValue(), func(request, limit ref) expr { return or(not(request.has()), isStaleCopy(request, limit)) })
	stale := *e.place
	stale.pointer.rest = strings.TrimSuffix(e.pointer.rest, "limits/"+e.key) + "requests/" + e.key
	stale.keys = e.container.keys.child("resources", "requests", e.key)
	e.entails = func(changes expr) { e.emit(removesValue, stale, and(changes, isStale), "") }
}

// fitsThePod checks the containers' requests, as the step will leave them, against the Pod's own. App containers and
// sidecars run together, and an init container beside the sidecars. takes tests whether a target will request the new amount.
func (e *edit) fitsThePod(newAmount expr, takes func(request, limit ref) expr) {
	if e.problems != nil || e.key == string(corev1.ResourceEphemeralStorage) {
		return // A whole pod has only cpu and memory.
	}
	request := e.inEachContainer("resources", "requests", e.key)
	amount := request.or(`"0"`)
	if !e.isNew {
		isTarget := code("path in $1", e.loops[0].over)
		amount = choose(and(isTarget, takes(request, e.inEachContainer("resources", "limits", e.key))), newAmount, amount)
	}
	all := e.containers(kubeschema.AppContainers, kubeschema.InitContainers)
	isInit, isSidecar := all.container.isInit, isSidecar(e.named("c"))
	requests := e.define("Requests", code("$1.transformMap(path, c, $2)", all.loops[0].over, asFloat(amount)))
	amounts := func(filter expr) expr {
		return code("$1.transformList(path, c, $2, $3[path])", all.loops[0].over, filter, requests)
	}

	// Sums of floats are not exact, and amounts are whole thousandths.
	budget := e.pod("spec", "resources", "requests", e.key)
	room := code("$1 + 0.0005", asFloat(budget.value()))
	for _, added := range e.newContainers() {
		if own := cmp.Or(partOf(added, "resources", "requests", e.key), partOf(added, "resources", "limits", e.key)); own != nil {
			amount, _ := e.result(own, e.source)
			room = code("$1 - $2", room, asFloat(amount))
		}
	}
	grows := takes(e.inContainer("resources", "requests", e.key), e.inContainer("resources", "limits", e.key))
	runsLong := or(not(e.container.isInit), e.inSidecar())
	if runsLong != no {
		together := code("($1 + [0.0]).sum() > $2", amounts(or(not(isInit), isSidecar)), room)
		e.avoid(and(grows, runsLong, e.define("OverBudget", and(budget.has(), together))), overBudget)
	}
	if e.container.isInit != no {
		others := and(isInit, not(isSidecar))
		if e.isNew && runsLong == no {
			others = no // It does not run beside the other init containers.
		}
		atStart := code("($1 + [0.0]).max() + ($2 + [0.0]).sum() > $3", amounts(others), amounts(isSidecar), room)
		e.avoid(and(grows, e.container.isInit, e.define("OverBudget", and(budget.has(), atStart))), overBudget)
	}
}

const overBudget = "the containers would request more than the whole pod"

// asQuantity reads text, or a number that a rule gave for a quantity.
func asQuantity(value expr) expr {
	if value[0] != '"' {
		value = code("string($1)", value)
	}
	return code("quantity($1)", value)
}

func asFloat(quantity expr) expr { return code("$1.asApproximateFloat()", asQuantity(quantity)) }

func exceeds(a, b expr) expr {
	if a == b {
		return no
	}
	return code("$1.isGreaterThan($2)", asQuantity(a), asQuantity(b))
}
