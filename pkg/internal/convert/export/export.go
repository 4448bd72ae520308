// Package export compiles rules into MutatingAdmissionPolicies, by which the API server
// makes the webhook's changes itself.
//
// Each step becomes JSON Patch operations, each under the condition in which it is needed
// (step.go, merge.go, remove.go). The step default: {spec: {nodeSelector: {pool: a}}} becomes
//
//	(!has(object.spec.nodeSelector) ? [JSONPatch{op: "add", path: "/spec/nodeSelector", value: {}}] : [])
//	+ (!object.spec.?nodeSelector.?pool.hasValue() ? [JSONPatch{op: "add", path: "/spec/nodeSelector/pool", value: "a"}] : [])
//
// A policy cannot validate its result, so it edits only the fields of which supported.go
// knows what could go wrong, and tests for that first (the checks_ files). It makes one
// pass, so settle.go and order.go refuse the rules that would need another.
package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// Result is the outcome of an export.
type Result struct {
	// YAML has the policies and bindings for every rule that is not refused.
	YAML []byte
	// Refused says which rules must stay with the webhook, and why.
	Refused rule.Problems
}

// Export compiles the rules that a policy can run safely.
func Export(set *rule.Set, options Options) (Result, error) {
	options = options.withDefaults()
	if err := options.validate(); err != nil {
		return Result{}, err
	}
	e := exporter{options: options, refused: map[*rule.Rule]rule.Problems{}}
	e.compile(set)

	var result Result
	for _, m := range manifestsOf(e.policies()) {
		text, err := m.yaml(options)
		if err != nil {
			return Result{}, err
		}
		result.YAML = append(result.YAML, text...)
	}
	for _, r := range set.Rules() {
		result.Refused = append(result.Refused, e.refused[r]...)
	}
	return result, nil
}

type exporter struct {
	options Options
	// groups has the rules for each version of each kind, in the order that the webhook runs them.
	groups  [][]*compiled
	refused map[*rule.Rule]rule.Problems
}

func (e *exporter) compile(set *rule.Set) {
	for _, r := range set.Rules() {
		e.refused[r] = checkFeatures(r)
	}
	for _, key := range groupKeys(set) {
		var group []*compiled
		for _, r := range set.Rules() {
			plans := r.Plans(key.kind)
			i := slices.IndexFunc(plans, func(plan *rule.Plan) bool { return plan.Version.Name == key.version || plan.Kind.IsStandIn() })
			switch {
			case i < 0, len(r.Spec.Match.Subresources) > 0:
				// The rule never sees the same request as the others.
			case e.refused[r] != nil:
				// The rules after it may have to stay with it.
				group = append(group, &compiled{rule: r, plan: plans[i], problems: e.refused[r]})
			default:
				group = append(group, compile(r, plans[i], set.Kinds(key.kind), e.options))
			}
		}
		e.groups = append(e.groups, group)
	}
}

type groupKey struct {
	kind    kubeschema.GroupKind
	version string
}

// groupKeys returns each version of each kind that some rule names.
func groupKeys(set *rule.Set) []groupKey {
	var keys []groupKey
	for _, r := range set.Rules() {
		for _, kind := range r.Kinds {
			for _, plan := range r.Plans(kind.GroupKind) {
				if key := (groupKey{kind.GroupKind, plan.Version.Name}); !kind.IsStandIn() && !slices.Contains(keys, key) {
					keys = append(keys, key)
				}
			}
		}
	}
	return keys
}

// policies starts again whenever a rule is refused. That rule then stays with the
// webhook for all its kinds, which changes what the others can do.
func (e *exporter) policies() []*policy {
	for {
		e.collectRefusals()
		var policies []*policy
		for _, group := range e.groups {
			policies = append(policies, e.policiesOf(group)...)
		}
		if !e.collectRefusals() {
			return policies
		}
	}
}

func (e *exporter) collectRefusals() (foundNew bool) {
	for _, r := range slices.Concat(e.groups...) {
		if r.problems != nil && e.refused[r.rule] == nil {
			e.refused[r.rule] = r.problems
			foundNew = true
		}
	}
	return foundNew
}

func (e *exporter) isExported(r *compiled) bool { return r.problems == nil && e.refused[r.rule] == nil }

// policyKey is what the rules of one policy have in common, since it has one failurePolicy and one params.
type policyKey struct {
	denies bool
	params paramRef
}

func (r *compiled) policyKey() policyKey { return policyKey{r.rule.Denies(), r.params} }

// policiesOf returns a policy for each policyKey among the rules.
func (e *exporter) policiesOf(group []*compiled) []*policy {
	keys := []policyKey{{denies: false}, {denies: true}}
	byKey := map[policyKey][]*compiled{}
	for i, r := range group {
		if !e.isExported(r) || len(r.steps) == 0 {
			continue
		}
		for j, other := range group {
			if j < i && e.isExported(other) {
				r.checkOtherPolicy(other)
			} else if j < i {
				r.checkWebhookRule(other)
			}
			if e.isExported(other) {
				r.checkTemplateReads(other)
			}
		}
		if e.isExported(r) {
			byKey[r.policyKey()] = append(byKey[r.policyKey()], r)
			if !slices.Contains(keys, r.policyKey()) {
				keys = append(keys, r.policyKey())
			}
		}
	}
	var policies []*policy
	for _, key := range keys {
		if rules := inOnePass(byKey[key]); len(rules) > 0 {
			policies = append(policies, newPolicy(rules, e.options.Exclusions))
		}
	}
	return policies
}
