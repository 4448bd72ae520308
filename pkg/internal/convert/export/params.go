package export

import (
	"crypto/sha256"
	"fmt"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// A rule's one ConfigMap becomes the params of a policy. If that is absent, the API server
// either skips the whole policy or refuses the write, and decides before it tests any of the
// policy's conditions. Refusing would so also hit the writes that the rule does not match, or
// that the webhook leaves alone, such as those of a mirror pod. So the policy is always skipped,
// and only a rule that does nothing without its ConfigMap can be exported.

const paramsName = "params"

var paramKind = kubeschema.GroupKind{Kind: "ConfigMap"}

// paramRef names a ConfigMap. With no namespace it is in the request's. The zero value names none.
type paramRef struct{ namespace, name string }

func (p paramRef) isSet() bool { return p.name != "" }

func (p paramRef) String() string {
	if p.namespace == "" {
		return p.name + ", in the request's namespace"
	}
	return p.namespace + "/" + p.name
}

// nameSuffix tells apart the policies of one kind. The ConfigMap's own name may be too long for that.
func (p paramRef) nameSuffix() string {
	sum := sha256.Sum256([]byte(p.namespace + "/" + p.name))
	return fmt.Sprintf("params-%x", sum[:5])
}

func (p paramRef) forPolicy() *registrationv1.ParamKind {
	if !p.isSet() {
		return nil
	}
	return &registrationv1.ParamKind{APIVersion: corev1.SchemeGroupVersion.String(), Kind: paramKind.Kind}
}

func (p paramRef) forBinding() *registrationv1.ParamRef {
	if !p.isSet() {
		return nil
	}
	return &registrationv1.ParamRef{Name: p.name, Namespace: p.namespace, ParameterNotFoundAction: new(registrationv1.AllowAction)}
}

// checkParams refuses a rule for which skipping the policy is not what the webhook does.
func (c *compiler) checkParams() {
	if !c.params.isSet() {
		return
	}
	const skips = "the API server skips a policy whose ConfigMap is absent"
	lookup := c.rule.Lookups[0]
	test := fmt.Sprintf("start match.when with variables.%s != null", lookup.Variable)
	absence := newAbsence(c.compiled, lookup)
	switch {
	case lookup.Namespace == "" && c.plan.Kind.Scope != kubeschema.Namespaced:
		c.refuse(lookup.At, "a policy can take the request's namespace only for a kind that is known to be in one; name a namespace, or give --crd")
	case c.rule.Denies() && !lookup.Optional:
		c.refuse(lookup.At, "a policy can deny for an absent ConfigMap only by also denying writes that the rule does not match; "+
			"use onError: Warn, or set optional: true and %s", test)
	case !absence.changesNothing():
		c.refuse(lookup.At, "%s, and this rule may make edits without it; %s, or move those edits to another rule", skips, test)
	case c.rule.Denies() && absence.mayFail():
		c.refuse(lookup.At, "%s, and this rule may then fail and deny the write; %s", skips, test)
	}
}
