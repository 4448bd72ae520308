package export

import (
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// containerFitsThePod is called with the name of a new container.
func containerFitsThePod(e *edit) {
	namesakes := slices.DeleteFunc(e.newContainers(), func(other *merge.Fragment) bool { return !isNamed(e.value.Literal.Text())(other) })
	if !e.isNew || len(namesakes) > 1 {
		e.unsupported("renaming a container, or giving two the same name")
	}
	e.avoid(e.anyContainer(e.inEachContainer("name").is(e.newValue())), "another container has this name")
	keys := []string{securityContext, "windowsOptions", "hostProcess"}
	ofPod := e.pod(append([]string{"spec"}, keys...)...).or(no)
	e.avoid(and(not(ofPod), e.anyContainer(e.inEachContainer(keys...).or(no))), "the other containers are host processes")

	// A user or runAsNonRoot that the container gives itself is checked where it is written.
	context := e.siblings.Get(securityContext)
	if partOf(context, runAsUser) == nil && partOf(context, runAsNonRoot) == nil {
		user := e.podAfter(anyUser, "spec", securityContext, runAsUser)
		e.avoid(and(e.podAfter(no, "spec", securityContext, runAsNonRoot), equal(user, rootUser)), rootBesideNonRoot)
	}
}

// newContainers returns the containers that the step's fragment has, in both lists.
func (e *edit) newContainers() []*merge.Fragment {
	var containers []*merge.Fragment
	for _, key := range []string{kubeschema.AppContainers, kubeschema.InitContainers} {
		if list := partOf(e.podFragment(), "spec", key); list != nil {
			containers = append(containers, list.Items...)
		}
	}
	return containers
}

func onlyNewSidecarsRestart(e *edit) {
	if !e.isNew || e.container.isInit != yes || e.writes(quote(string(corev1.ContainerRestartPolicyAlways))) != yes {
		e.unsupported("restartPolicy, other than that of a new sidecar")
	}
}

// inSidecar tests whether the edit is in a sidecar, given that it is in an init container.
func (e *edit) inSidecar() expr {
	if e.container.fragment.Get("restartPolicy") != nil {
		return yes
	}
	return isSidecar(e.container.current)
}

func isSidecar(container ref) expr {
	return container.get("restartPolicy").is(quote(string(corev1.ContainerRestartPolicyAlways)))
}

func containerCanHaveHandlers(e *edit) {
	if e.value != nil {
		e.avoid(and(e.container.isInit, not(e.inSidecar())), "an init container can have this only if it is a sidecar")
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
	byDevice := exists(e.container.current.get("volumeDevices").or(emptyList), "d", code("d.name == $1 || d.devicePath.matches($2)", quote(volume), pattern))
	e.avoid(or(byMount, byDevice), "the container has another volume there, or uses this one as a device")
}

func isNamed(name string) func(*merge.Fragment) bool {
	return func(item *merge.Fragment) bool {
		return item.Get("name") != nil && item.Get("name").Literal.Text() == name
	}
}
