package registration

import (
	"cmp"
	"maps"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// wildcard stands for any group, resource or operation in a webhook's rules.
const wildcard = "*"

// use is which writes of a kind some rule matches.
type use struct {
	resource       string
	create, update bool
}

// webhookRules names just the resources and operations that the set uses, in a
// stable order. A kind that the cluster does not have yet is left out.
func webhookRules(set *rule.Set, known resources) []registrationv1.RuleWithOperations {
	uses := map[kubeschema.GroupKind]use{}
	for _, r := range set.Rules() {
		for _, kind := range r.Kinds {
			u := uses[kind.GroupKind]
			u.resource = known.names[kind.GroupKind]
			u.create = u.create || slices.Contains(r.Match.Operations, v1alpha1.OperationCreate)
			u.update = u.update || slices.Contains(r.Match.Operations, v1alpha1.OperationUpdate)
			uses[kind.GroupKind] = u
		}
	}
	var rules []registrationv1.RuleWithOperations
	for _, kind := range slices.SortedFunc(maps.Keys(uses), compareKinds) {
		u := uses[kind]
		// An API that is down cannot say what its resources are called. Asking for all of
		// them means that the first write after its return is not missed.
		if known.unavailable[kind] != nil {
			u.resource = wildcard
		}
		if u.resource != "" {
			rules = addResource(rules, kind.Group, u)
		}
	}
	return rules
}

func compareKinds(a, b kubeschema.GroupKind) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
}

func addResource(rules []registrationv1.RuleWithOperations, group string, u use) []registrationv1.RuleWithOperations {
	var operations []registrationv1.OperationType
	if u.create {
		operations = append(operations, registrationv1.Create)
	}
	if u.update {
		operations = append(operations, registrationv1.Update)
	}
	for i, r := range rules {
		if r.APIGroups[0] != group || !slices.Equal(r.Operations, operations) {
			continue
		}
		// The API server refuses a wildcard beside other resources.
		if u.resource == wildcard {
			rules[i].Resources = []string{wildcard}
		} else if !includes(r.Resources, u.resource) {
			rules[i].Resources = append(rules[i].Resources, u.resource)
		}
		return rules
	}
	return append(rules, registrationv1.RuleWithOperations{
		Operations: operations,
		Rule: registrationv1.Rule{
			APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{u.resource},
			Scope: new(registrationv1.AllScopes), // The default, stated so that what is read back is equal.
		},
	})
}
