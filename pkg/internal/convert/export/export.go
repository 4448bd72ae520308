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
	type groupKey struct {
		kind    kubeschema.GroupKind
		version string
	}
	positions := map[groupKey]int{}
	for _, r := range set.Rules() {
		for _, kind := range r.Kinds {
			for _, plan := range r.Plans(kind.GroupKind) {
				key := groupKey{kind.GroupKind, plan.Version.Name}
				if _, known := positions[key]; !known {
					positions[key] = len(e.groups)
					e.groups = append(e.groups, nil)
				}
				e.groups[positions[key]] = append(e.groups[positions[key]], compile(r, plan, set.Kinds(kind.GroupKind), e.options))
			}
		}
	}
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

// policiesOf returns a policy for the rules that warn and one for those that deny, since a policy has one failurePolicy.
func (e *exporter) policiesOf(group []*compiled) []*policy {
	byDenial := map[bool][]*compiled{}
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
			byDenial[r.rule.Denies()] = append(byDenial[r.rule.Denies()], r)
		}
	}
	var policies []*policy
	for _, denies := range []bool{false, true} {
		if rules := inOnePass(byDenial[denies]); len(rules) > 0 {
			policies = append(policies, newPolicy(rules, e.options.Exclusions))
		}
	}
	return policies
}
