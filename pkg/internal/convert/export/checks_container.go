package export

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// containerFitsThePod is called with the name of a new container.
func containerFitsThePod(e *edit) {
	if !e.isNew {
		e.unsupported("renaming a container")
	}
	e.avoid(e.anyContainer(e.inEachContainer("name").is(e.newValue())), "another container has this name")
	keys := []string{securityContext, "windowsOptions", "hostProcess"}
	ofPod := e.pod(append([]string{"spec"}, keys...)...).or(no)
	e.avoid(and(not(ofPod), e.anyContainer(e.inEachContainer(keys...).or(no))), "the other containers are host processes")

	// A user or runAsNonRoot that the container gives itself is checked where it is written.
	context := e.siblings.Get(securityContext)
	if partOf(context, runAsUser) == nil && partOf(context, runAsNonRoot) == nil {
		_, user := e.effective(runAsUser, anyUser)
		_, nonRoot := e.effective(runAsNonRoot, no)
		e.avoid(and(nonRoot, equal(user, rootUser)), rootBesideNonRoot)
	}
}

func onlyNewSidecarsRestart(e *edit) {
	if !e.isNew || e.container.isInit != yes || e.writes(quote(string(corev1.ContainerRestartPolicyAlways))) != yes {
		e.unsupported("restartPolicy, other than that of a new sidecar")
	}
}

func containerCanHaveHandlers(e *edit) {
	if e.value != nil {
		isSidecar := equal(e.containerAfter(emptyText, "restartPolicy"), quote(string(corev1.ContainerRestartPolicyAlways)))
		e.avoid(and(e.container.isInit, not(isSidecar)), "an init container can have this only if it is a sidecar")
	}
}

func sleepFitsTheGracePeriod(e *edit) {
	if seconds := e.text("seconds"); seconds != "" {
		grace := e.podAfter(number(corev1.DefaultTerminationGracePeriodSeconds), "spec", "terminationGracePeriodSeconds")
		e.avoid(code("$1 > $2", expr(seconds), grace), "cannot be more than terminationGracePeriodSeconds")
	}
}

func imageIsTrimmed(e *edit) {
	if !movesImage(e.value.Expr) && (e.value.Expr != nil || strings.TrimSpace(e.value.Literal.Text()) != e.value.Literal.Text()) {
		e.avoid(code(`!$1.matches("^\\S(.*\\S)?$")`, e.newValue()), "cannot be empty, or start or end with a space")
	}
}

// refersToNoVariable refuses $(NAME), for which the webhook puts the variables in order.
func refersToNoVariable(e *edit) {
	if e.value != nil && strings.Contains(e.value.Literal.Text(), "$(") {
		e.unsupported("a reference to another variable")
	}
}

func variableSourceIsComplete(e *edit) {
	if e.key == "fieldRef" && !validity.StandsAlone(e.plan.Kind, e.siblings) {
		e.unsupported("this fieldRef")
	}
}

func mountFits(e *edit) {
	if e.value == nil {
		return
	}
	if e.text("mountPropagation") == string(corev1.MountPropagationBidirectional) {
		e.unsupported("a Bidirectional mount")
	}
	volume := e.text("name")
	if volumes := partOf(e.podFragment(), "spec", "volumes"); volumes == nil || !slices.ContainsFunc(volumes.Items, isNamed(volume)) {
		e.pod("spec", "volumes", "name")
		e.avoid(not(exists(e.object().get("spec", "volumes").or(emptyList), "v", equal("v.name", quote(volume)))), "the pod has no volume of this name")
	}
	// A path may be spelt with more slashes than it needs.
	directory := strings.Trim(path.Join("/", e.text("mountPath")), "/")
	pattern := quote("^/*" + strings.ReplaceAll(regexp.QuoteMeta(directory), "/", "/+") + "/*$")
	byMount := exists(e.container.current.get("volumeMounts").or(emptyList), "m", code("m.mountPath.matches($1)", pattern))
	byDevice := exists(e.inContainer("volumeDevices").or(emptyList), "d", code("d.name == $1 || d.devicePath.matches($2)", quote(volume), pattern))
	e.avoid(or(byMount, byDevice), "the container has another volume there, or uses this one as a device")
}

func isNamed(name string) func(*merge.Fragment) bool {
	return func(item *merge.Fragment) bool {
		return item.Get("name") != nil && item.Get("name").Literal.Text() == name
	}
}

// resourcesFit checks one request or limit against the other, and against what the whole pod may use.
func resourcesFit(e *edit) {
	name := corev1.ResourceName(e.key)
	if name != corev1.ResourceCPU && name != corev1.ResourceMemory && name != corev1.ResourceEphemeralStorage {
		e.unsupported("the resource " + e.key)
	}
	keys := e.keys[0]
	isLimit := keys[len(keys)-2] == "limits"
	if e.value == nil {
		if !isLimit {
			e.unsupported("removing a request")
		}
		return
	}
	amount := asQuantity(e.newValue())
	request := e.inContainer("resources", "requests", e.key)
	limit := e.inContainer("resources", "limits", e.key)
	if !isLimit {
		e.step.copied = append(e.step.copied, e.container.keys.child("resources", "limits", e.key)...)
		e.avoid(exceeds(amount, asQuantity(e.containerAfter(e.newValue(), "resources", "limits", e.key))), "cannot be more than its limit")
		e.avoid(e.overBudget(), "the containers would request more than the whole pod")
		return
	}

	isTooLow := exceeds(asQuantity(request.or(e.newValue())), amount)
	hasOwnRequest := partOf(e.container.fragment, "resources", "requests", e.key) != nil
	switch {
	case e.overwrites() && hasOwnRequest:
		isTooLow = no // The request is checked where it is written.
	case e.overwrites() && !e.isNew:
		// The API server has copied the limit to a missing request, and copies the new one once that is gone.
		wasCopied := and(isTooLow, request.is(limit.or(emptyText)))
		isTooLow = and(isTooLow, not(request.is(limit.or(emptyText))))
		copied := *e.place
		copied.pointer.rest = strings.TrimSuffix(e.pointer.rest, "limits/"+e.key) + "requests/" + e.key
		copied.keys = e.container.keys.child("resources", "requests", e.key)
		e.entails = func(changes expr) { e.emit(removesValue, copied, and(changes, wasCopied), "") }
	}
	e.avoid(isTooLow, "cannot be less than its request")
	podLimit := asQuantity(e.pod("spec", "resources", "limits", e.key).or(e.newValue()))
	e.avoid(and(not(e.container.isInit), exceeds(amount, podLimit)), "cannot be more than the pod's limit")
	if !hasOwnRequest {
		e.avoid(and(not(request.has()), e.overBudget()), "the containers would request more than the whole pod")
	}
}

// overBudget tests whether the pod's own request could be exceeded, if the amount went to every container that has less.
func (e *edit) overBudget() expr {
	budget := e.pod("spec", "resources", "requests", e.key)
	if e.key == string(corev1.ResourceEphemeralStorage) {
		return no // A whole pod has only cpu and memory.
	}
	amount := asQuantity(e.newValue())
	own := asQuantity(e.inEachContainer("resources", "requests", e.key).or(e.newValue()))
	if e.overwrites() {
		own = choose(exceeds(own, amount), own, amount)
	}
	total := code("$1.map(c, $2.asApproximateFloat()).sum()", e.allContainers(), own)
	if e.container.current.has() == no {
		total = code("$1 + $2.asApproximateFloat()", total, amount)
	}
	return e.define("OverBudget", and(budget.has(), code("$1 > $2.asApproximateFloat()", total, asQuantity(budget.value()))))
}

// asQuantity reads text, or a number that a rule gave for a quantity.
func asQuantity(value expr) expr {
	if value[0] != '"' {
		value = code("string($1)", value)
	}
	return code("quantity($1)", value)
}

func exceeds(a, b expr) expr {
	if a == b {
		return no
	}
	return code("$1.isGreaterThan($2)", a, b)
}
