package celpolicy

import (
	"slices"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/draft"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// rule returns the rule for one kind. It has no steps if the policy changes nothing there.
func (s *source) rule(matched target, params *lookup) (draft.Rule, *refusal) {
	t := newTranslator(s, matched.kind, matched.version)
	t.at = s.spec
	conditions := []expr{matched.when}
	if params != nil {
		t.lookups = []lookup{*params}
		if params.optional {
			conditions = append(conditions, celsyntax.Call(operators.NotEquals, celsyntax.Select(celsyntax.Ident("variables"), params.variable), null()))
		}
	}
	made := t.translate(conditions)
	made.Source = s.spec
	made.Kinds = []kubeschema.GroupKind{matched.groupKind}
	made.Match = matched.match
	made.Notes = slices.Concat(matched.notes, t.notes)
	if t.mayFail && !s.ignoresFailures {
		made.Notes = append(made.Notes, draft.FailsOpen(s.tool))
	}
	liftIntoMatch(&made, matched.kind)
	return made, t.refusal
}

// rules returns those for the writes that the policy matches, and that each of some other constraints does too.
func (s *source) rules(params *lookup, more ...constraints) []draft.Rule {
	targets := s.targets(append([]constraints{s.constraints}, more...))
	var rules []draft.Rule
	for _, matched := range targets {
		if s.spec.Err() != nil {
			return nil
		}
		made, refused := s.rule(matched, params)
		if refused != nil {
			refused.at.Refuse(refused.reason, refused.advice)
		}
		made = forEphemeralContainers(made, matched, targets)
		if len(made.Steps) > 0 {
			rules = append(rules, made)
		}
	}
	if len(rules) == 0 {
		s.spec.Refuse("it changes nothing in any create or update", "delete it, or correct it if it is meant to")
	}
	// Rules that do the same to different kinds can become one only if they do not each have variables of other names.
	hasOtherVariables := func(other draft.Rule) bool {
		return !slices.EqualFunc(other.Variables, rules[0].Variables, func(a, b draft.Variable) bool { return a.Name == b.Name })
	}
	if !s.inlinesVariables && slices.ContainsFunc(rules, hasOtherVariables) {
		inlined := *s
		inlined.inlinesVariables = true
		return inlined.rules(params, more...)
	}
	return rules
}

// forEphemeralContainers sorts out the steps that edit those. A policy reaches them only if it matches their
// subresource, and can then change nothing else. A rule reaches them by its steps alone.
func forEphemeralContainers(made draft.Rule, matched target, all []target) draft.Rule {
	isEphemeral := func(step draft.Step) bool { return matched.kind.IsEphemeralContainers(step.Each.MapKeys()) }
	if matched.subresource == kubeschema.EphemeralSubresource {
		made.Steps = slices.DeleteFunc(made.Steps, func(step draft.Step) bool { return !isEphemeral(step) })
		return made
	}
	hasOwnRule := slices.ContainsFunc(all, func(other target) bool { return other.subresource == kubeschema.EphemeralSubresource })
	if hasOwnRule || matched.groupKind != kubeschema.PodKind {
		made.Steps = slices.DeleteFunc(made.Steps, isEphemeral)
	}
	if slices.ContainsFunc(made.Steps, isEphemeral) {
		made.Notes = append(made.Notes, "The policy does not match pods/ephemeralcontainers, so its edits never reach a debug container. This rule's do.")
	}
	return made
}
