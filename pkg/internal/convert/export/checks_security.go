package export

import (
	"math"

	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

const (
	securityContext = "securityContext"
	runAsUser       = "runAsUser"
	runAsNonRoot    = "runAsNonRoot"
	// anyUser stands for a user that the pod does not name.
	anyUser  expr = "-1"
	rootUser expr = "0"

	rootBesideNonRoot = "the kubelet does not start user 0 beside runAsNonRoot"
)

func idIsInRange(e *edit) {
	if e.value.Expr != nil {
		e.avoid(code("$1 < 0 || $1 > $2", e.newValue(), number(math.MaxInt32)), "is not a valid ID")
	}
}

// effective returns a setting of the container's security context or else of the pod's, before the step and after it.
func (e *edit) effective(key string, fallback expr) (before, after expr) {
	before = e.inContainer(securityContext, key).or(e.pod("spec", securityContext, key).or(fallback))
	after = e.containerAfter(e.podAfter(fallback, "spec", securityContext, key), securityContext, key)
	return before, after
}

// userSuitsNonRoot and nonRootSuitsUser pass over a container that has the problem already, as the webhook does.
func userSuitsNonRoot(e *edit) {
	idIsInRange(e)
	if e.container.keys == nil {
		nonRoot := e.inEachContainer(securityContext, runAsNonRoot).or(e.podAfter(no, "spec", securityContext, runAsNonRoot))
		inherits := not(e.inEachContainer(securityContext, runAsUser).has())
		e.avoid(and(e.writes(rootUser), e.anyContainer(and(inherits, nonRoot))), rootBesideNonRoot)
		return
	}
	wasNonRoot, isNonRoot := e.effective(runAsNonRoot, no)
	oldUser, _ := e.effective(runAsUser, anyUser)
	isNewProblem := or(not(e.container.current.has()), not(equal(oldUser, rootUser)))
	e.avoid(and(e.writes(rootUser), wasNonRoot, isNonRoot, isNewProblem), rootBesideNonRoot)
}

func nonRootSuitsUser(e *edit) {
	if e.container.keys == nil {
		user := e.inEachContainer(securityContext, runAsUser).or(e.podAfter(anyUser, "spec", securityContext, runAsUser))
		inherits := not(e.inEachContainer(securityContext, runAsNonRoot).has())
		e.avoid(and(e.writes(yes), e.anyContainer(and(inherits, equal(user, rootUser)))), rootBesideNonRoot)
		return
	}
	wasNonRoot, _ := e.effective(runAsNonRoot, no)
	_, user := e.effective(runAsUser, anyUser)
	isNewProblem := or(not(e.container.current.has()), not(wasNonRoot))
	e.avoid(and(e.writes(yes), equal(user, rootUser), isNewProblem), rootBesideNonRoot)
}

const sysAdmin = "CAP_SYS_ADMIN"

func escalationCanBeForbidden(e *edit) {
	isAdmin := code("$1 in $2", quote(sysAdmin), e.inContainer(securityContext, "capabilities", "add").or(emptyList))
	isPrivileged := e.inContainer(securityContext, "privileged").or(no)
	e.avoid(and(e.writes(no), or(isPrivileged, isAdmin)), "cannot be false in a privileged container, or beside "+sysAdmin)
}

func capabilitiesSuitEscalation(e *edit) {
	if e.value == nil {
		return
	}
	for _, capability := range e.value.Items {
		if capability.Literal == nil || capability.Literal.Text() == sysAdmin {
			e.unsupported("adding " + sysAdmin + ", or one computed capability")
		}
	}
	if e.value.Expr != nil {
		isForbidden := not(e.containerAfter(yes, securityContext, "allowPrivilegeEscalation"))
		e.avoid(and(isForbidden, code("$1 in $2", quote(sysAdmin), e.newValue())), "cannot have "+sysAdmin+" without privilege escalation")
	}
}

// seccompAnnotationAgrees deals with the older spelling of a profile. If that
// disagrees, a default leaves the setting to it, and a set removes it.
func seccompAnnotationAgrees(e *edit) {
	if e.value.Literal == nil {
		e.unsupported("a computed seccompProfile")
	}
	name := quote(corev1.SeccompPodAnnotationKey)
	if e.container.keys != nil {
		own := e.containerAfter(emptyText, "name")
		name = code("$1 + $2", quote(corev1.SeccompContainerAnnotationKeyPrefix), own)
	}
	agreeing := []string{kubeschema.ProfileText(e.value.Literal)}
	if agreeing[0] == corev1.SeccompProfileRuntimeDefault {
		agreeing = append(agreeing, corev1.DeprecatedSeccompProfileDockerDefault)
	}
	// Rules that write such an annotation are refused, so the step need not note that it reads one.
	annotation := e.top().child("metadata", "annotations")
	disagrees := code("!($1[?$2].orValue($3) in $4)", annotation.current.optional(), name, quote(agreeing[0]), listOf(agreeing))
	if !e.overwrites() || e.isNew {
		e.avoid(disagrees, "disagrees with its older annotation")
		return
	}
	annotation.loops = e.loops
	annotation.pointer = annotation.pointer.below(code("jsonpatch.escapeKey($1)", name))
	annotation.keys = annotation.keys.child(corev1.SeccompPodAnnotationKey)
	e.entails = func(changes expr) { e.emit(removesValue, annotation, and(changes, disagrees), "") }
}
