package registration

import (
	"maps"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/util/sets"
)

// wildcard stands for any group, resource or operation in a webhook's rules.
const wildcard = "*"

// webhookRules names the retained resources, with one entry for each group, in a stable order.
//
// It asks for both operations whatever the rules match, since an object that got its record
// on one of them brings it to the other. The conditions spare the calls that are not needed.
func webhookRules(retained sets.Set[retainedResource], known resources) []registrationv1.RuleWithOperations {
	namesByGroup := map[string][]string{}
	wholeGroups := sets.New[string]()
	for resource := range retained {
		if resource.isWildcard() {
			wholeGroups.Insert(resource.Group)
		} else {
			namesByGroup[resource.Group] = append(namesByGroup[resource.Group], resource.Resource)
		}
	}
	// An API that is down cannot say what its resources are called. Asking for all of them
	// means that the first write after its return is not missed. The API server refuses
	// a wildcard beside other resources, so it takes their place.
	for kind := range known.unavailable {
		namesByGroup[kind.Group] = []string{wildcard}
	}
	var rules []registrationv1.RuleWithOperations
	for _, group := range slices.Sorted(maps.Keys(namesByGroup)) {
		rules = append(rules, webhookRule(group, namesByGroup[group]...))
	}
	// A rule's wildcard has an entry of its own, so that the others still show what is named.
	for _, group := range sets.List(wholeGroups) {
		rules = append(rules, webhookRule(group, wildcard))
	}
	return rules
}

func webhookRule(group string, resources ...string) registrationv1.RuleWithOperations {
	return registrationv1.RuleWithOperations{
		Operations: []registrationv1.OperationType{registrationv1.Create, registrationv1.Update},
		Rule: registrationv1.Rule{
			APIGroups:   []string{group},
			APIVersions: []string{wildcard},
			Resources:   sets.List(sets.New(resources...)),
			Scope:       new(registrationv1.AllScopes), // The default, stated so that what is read back is equal.
		},
	}
}
