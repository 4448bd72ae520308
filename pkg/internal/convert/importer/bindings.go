package importer

import (
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

func bindingKind() kubeschema.GroupKind {
	return kubeschema.GroupKind{Group: nativeGroup, Kind: "MutatingAdmissionPolicyBinding"}
}

// bindingsOf returns the bindings that name a MutatingAdmissionPolicy, in any file of the input.
func (in *Input) bindingsOf(policy draft.Field) []draft.Field {
	var bindings []draft.Field
	for _, document := range in.companions[bindingKind()] {
		if document.Value.Get("spec", "policyName").Text() == policy.Get("metadata", "name").Text() {
			binding := policy.Beside(document)
			refuseRepeatedKeys(binding, document)
			bindings = append(bindings, binding)
		}
	}
	return bindings
}
