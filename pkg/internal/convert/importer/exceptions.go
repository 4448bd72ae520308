package importer

import (
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func exceptionKinds() []kubeschema.GroupKind {
	return []kubeschema.GroupKind{{Group: kyvernoGroup, Kind: "PolicyException"}, {Group: kyvernoCELGroup, Kind: "PolicyException"}}
}

// refuseExceptions leaves out a policy of Kyverno's that a PolicyException names.
// Its rules would otherwise edit the very objects that somebody has exempted.
func (in *Input) refuseExceptions(policy draft.Field) {
	kind, name := policy.Value.Get("kind").Text(), policy.Value.Get("metadata", "name").Text()
	qualifiedName := name
	if kind == "Policy" {
		qualifiedName = policy.Value.Get("metadata", "namespace").Text() + "/" + name
	}
	refuse := func(at draft.Field) {
		at.Refuse("a PolicyException exempts objects from the policy",
			"put the exception's match into the policy as an exclusion, or import the policy alone and give its rule optOut: true")
	}
	for _, exceptionKind := range exceptionKinds() {
		for _, document := range in.companions[exceptionKind] {
			spec := policy.Beside(document).Get("spec")
			for _, exception := range spec.Get("exceptions").Items() {
				named := exception.Get("policyName")
				if (kind == "ClusterPolicy" || kind == "Policy") && named.Text() == qualifiedName && namesMutateRule(exception, policy) {
					refuse(named)
				}
			}
			for _, reference := range spec.Get("policyRefs").Items() {
				if reference.Get("kind").Text() == kind && reference.Get("name").Text() == name {
					refuse(reference)
				}
			}
		}
	}
}

// namesMutateRule reports whether an exception may be for a rule that mutates, and not only for those that validate.
func namesMutateRule(exception, policy draft.Field) bool {
	mutates := map[string]bool{}
	for _, r := range policy.Get("spec", "rules").Items() {
		for _, prefix := range []string{"", "autogen-", "autogen-cronjob-"} {
			mutates[prefix+r.Get("name").Text()] = r.Get("mutate").IsSet()
		}
	}
	for _, name := range exception.Get("ruleNames").Strings() {
		if isMutating, isKnown := mutates[name]; isMutating || !isKnown {
			return true
		}
	}
	return false
}
