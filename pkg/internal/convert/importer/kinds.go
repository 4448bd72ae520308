package importer

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/celpolicy"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/clusterpolicy"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/importer/gatekeeper"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// The API groups of the other tools.
const (
	kyvernoGroup     = "kyverno.io"
	kyvernoCELGroup  = "policies.kyverno.io"
	nativeGroup      = "admissionregistration.k8s.io"
	mutatorsGroup    = "mutations.gatekeeper.sh"
	constraintsGroup = "constraints.gatekeeper.sh"
)

// A converter describes the edits of one policy. It refuses through the policy's fields.
type converter func(policy draft.Field, input *Input, catalog *kubeschema.Catalog) draft.Policy

// converterOf returns nil for a kind that is not a policy which can mutate.
func converterOf(kind kubeschema.GroupKind) converter {
	switch kind.String() {
	case "ClusterPolicy." + kyvernoGroup, "Policy." + kyvernoGroup:
		return func(policy draft.Field, _ *Input, catalog *kubeschema.Catalog) draft.Policy {
			return clusterpolicy.Convert(policy, catalog)
		}
	case "MutatingPolicy." + kyvernoCELGroup, "NamespacedMutatingPolicy." + kyvernoCELGroup:
		return func(policy draft.Field, _ *Input, catalog *kubeschema.Catalog) draft.Policy {
			return celpolicy.ConvertKyverno(policy, catalog)
		}
	case "MutatingAdmissionPolicy." + nativeGroup:
		return func(policy draft.Field, input *Input, catalog *kubeschema.Catalog) draft.Policy {
			return celpolicy.ConvertNative(policy, input.bindingsOf(policy), catalog)
		}
	case "Assign." + mutatorsGroup, "AssignImage." + mutatorsGroup, "AssignMetadata." + mutatorsGroup, "ModifySet." + mutatorsGroup:
		return func(policy draft.Field, _ *Input, catalog *kubeschema.Catalog) draft.Policy {
			return gatekeeper.Convert(policy, catalog)
		}
	default:
		return nil
	}
}

// isPolicyName reports whether a kind of that name would be converted, if it had the right group.
// Policy is left out, since kubectl's audit policy and others have that name too.
func isPolicyName(name string) bool {
	return name != "Policy" && slices.ContainsFunc([]string{kyvernoGroup, kyvernoCELGroup, nativeGroup, mutatorsGroup}, func(group string) bool {
		return converterOf(kubeschema.GroupKind{Group: group, Kind: name}) != nil
	})
}

// isCompanion reports whether objects of a kind change what a policy does.
func isCompanion(kind kubeschema.GroupKind) bool {
	return slices.Contains(exceptionKinds(), kind) || kind == bindingKind()
}

// sortOf returns what a policy that cannot mutate does, in the words of Kyverno's rules, or "" for any other kind.
func sortOf(kind kubeschema.GroupKind) string {
	switch {
	case kind.Group == constraintsGroup, kind.Group == nativeGroup && kind.Kind == "ValidatingAdmissionPolicy":
		return "validate"
	case kind.Group == kyvernoGroup && strings.HasSuffix(kind.Kind, "CleanupPolicy"):
		return "cleanup"
	case kind.Group != kyvernoCELGroup:
		return ""
	}
	return map[string]string{
		"ValidatingPolicy": "validate", "GeneratingPolicy": "generate", "ImageValidatingPolicy": "verifyImages", "DeletingPolicy": "cleanup",
	}[strings.TrimPrefix(kind.Kind, "Namespaced")]
}
