package registration

import (
	"cmp"
	"maps"
	"slices"

	"github.com/go-logr/logr"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/schema"
)

// use is which writes of a kind some rule matches.
type use struct {
	resource       string
	create, update bool
}

// webhookRules names just the resources and operations that the set uses, in a
// stable order. A kind that the cluster does not have yet is left out.
func webhookRules(log logr.Logger, set *rule.Set, mapper meta.RESTMapper) []registrationv1.RuleWithOperations {
	uses := map[schema.GroupKind]use{}
	for _, r := range set.Rules() {
		for _, kind := range r.Kinds {
			uses[kind.GroupKind] = use{
				resource: kind.Resource,
				create:   uses[kind.GroupKind].create || slices.Contains(r.Match.Operations, v1alpha1.OperationCreate),
				update:   uses[kind.GroupKind].update || slices.Contains(r.Match.Operations, v1alpha1.OperationUpdate),
			}
		}
	}
	var rules []registrationv1.RuleWithOperations
	for _, kind := range slices.SortedFunc(maps.Keys(uses), compareKinds) {
		u := uses[kind]
		if u.resource == "" {
			u.resource = discover(log, mapper, kind)
		}
		if u.resource != "" {
			rules = addResource(rules, kind.Group, u)
		}
	}
	return rules
}

func compareKinds(a, b schema.GroupKind) int {
	return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Kind, b.Kind))
}

// discover finds a kind that is neither built in nor a CRD's: that of an aggregated API.
func discover(log logr.Logger, mapper meta.RESTMapper, kind schema.GroupKind) string {
	mapping, err := mapper.RESTMapping(kind)
	if err == nil {
		return mapping.Resource.Resource
	}
	if !meta.IsNoMatchError(err) {
		log.Error(err, "Could not look a kind up, so it is not registered", "kind", kind.String())
	}
	return ""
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
		if r.APIGroups[0] == group && slices.Equal(r.Operations, operations) {
			rules[i].Resources = append(rules[i].Resources, u.resource)
			return rules
		}
	}
	return append(rules, registrationv1.RuleWithOperations{
		Operations: operations,
		Rule: registrationv1.Rule{
			APIGroups: []string{group}, APIVersions: []string{"*"}, Resources: []string{u.resource},
			Scope: new(registrationv1.AllScopes), // The default, stated so that what is read back is equal.
		},
	})
}
