package celpolicy

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// constraints are a policy's matchConstraints, or a binding's matchResources.
type constraints struct {
	at                                draft.Field
	included, excluded                []resourceRule
	namespaceSelector, objectSelector *metav1.LabelSelector
	// isExact is set if a request in another version than those listed is not matched.
	isExact bool
}

type resourceRule struct {
	at                                             draft.Field
	groups, versions, resources, operations, names []string
	scope                                          kubeschema.Scope
}

// maxResources bounds the combinations of groups and resources in a policy's match.
const maxResources = 500

func readConstraints(f draft.Field) constraints {
	f.Only("resourceRules", "excludeResourceRules", "namespaceSelector", "objectSelector", "matchPolicy")
	return constraints{
		at:                f,
		included:          readResourceRules(f.Get("resourceRules")),
		excluded:          readResourceRules(f.Get("excludeResourceRules")),
		namespaceSelector: readSelector(f.Get("namespaceSelector")),
		objectSelector:    readSelector(f.Get("objectSelector")),
		isExact:           oneOf(f.Get("matchPolicy"), "Equivalent", "Exact") == "Exact",
	}
}

func readResourceRules(f draft.Field) []resourceRule {
	var rules []resourceRule
	combinations := 0
	for _, item := range f.Items() {
		item.Only("apiGroups", "apiVersions", "resources", "operations", "resourceNames", "scope")
		r := resourceRule{
			at: item, groups: item.Get("apiGroups").Strings(), versions: item.Get("apiVersions").Strings(),
			resources: item.Get("resources").Strings(), names: item.Get("resourceNames").Strings(),
		}
		for _, operation := range item.Get("operations").Items() {
			r.operations = append(r.operations, oneOf(operation, "", "CREATE", "UPDATE", "DELETE", "CONNECT", kubeschema.AnyName))
		}
		switch oneOf(item.Get("scope"), kubeschema.AnyName, "Namespaced", "Cluster") {
		case "Namespaced":
			r.scope = kubeschema.Namespaced
		case "Cluster":
			r.scope = kubeschema.Cluster
		}
		combinations += 1 + len(r.groups)*len(r.resources)
		if combinations > maxResources || len(r.names) > maxResources {
			f.Refuse("it lists too many resources or names", "split the policy")
			return nil
		}
		rules = append(rules, r)
	}
	return rules
}

// readSelector returns nil for a selector that selects everything.
func readSelector(f draft.Field) *metav1.LabelSelector {
	selector := draft.Decode[metav1.LabelSelector](f)
	if selector == nil || len(selector.MatchLabels)+len(selector.MatchExpressions) == 0 {
		return nil
	}
	return selector
}

// bothSelectors returns the selector for what two select.
func bothSelectors(a, b *metav1.LabelSelector) *metav1.LabelSelector {
	if a == nil || b == nil {
		return cmp.Or(a, b).DeepCopy()
	}
	both := a.DeepCopy()
	for _, key := range slices.Sorted(maps.Keys(b.MatchLabels)) {
		value := b.MatchLabels[key]
		if other, isTaken := both.MatchLabels[key]; isTaken && other != value {
			both.MatchExpressions = append(both.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: metav1.LabelSelectorOpIn, Values: []string{value}})
		} else {
			metav1.AddLabelToSelector(both, key, value)
		}
	}
	both.MatchExpressions = append(both.MatchExpressions, b.MatchExpressions...)
	return both
}

// lists reports whether a list of a resource rule has a value, or a wildcard.
func lists(values []string, value string) bool {
	return slices.Contains(values, value) || slices.Contains(values, kubeschema.AnyName)
}

// covers reports whether a rule is for a resource, in some version, and for an operation on it.
func (r resourceRule) covers(wanted resource, operation string) bool {
	hasResource := slices.ContainsFunc(r.resources, func(entry string) bool {
		name, subresource, _ := strings.Cut(entry, "/")
		return lists([]string{name}, wanted.plural) && lists([]string{subresource}, string(wanted.subresource))
	})
	hasScope := r.scope == kubeschema.UnknownScope || wanted.kind.IsStandIn() || r.scope == wanted.kind.Scope
	return hasResource && hasScope && lists(r.groups, wanted.groupKind.Group) && lists(r.operations, operation)
}

// versionsOf returns those of a kind's versions that a rule lists.
func (r resourceRule) versionsOf(kind *kubeschema.Kind) []string {
	var listed []string
	for _, version := range kind.Versions {
		if lists(r.versions, version.Name) {
			listed = append(listed, version.Name)
		}
	}
	return listed
}
