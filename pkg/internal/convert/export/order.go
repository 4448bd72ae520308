package export

import (
	"fmt"
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
)

// all joins a footprint of each of the rule's steps.
func (r *compiled) all(of func(*step) footprint) footprint {
	var places footprint
	for _, s := range r.steps {
		places = append(places, of(s)...)
	}
	return places
}

// dependencies are all that the rule reads, to match, to compute and to keep the object valid.
func (r *compiled) dependencies() footprint {
	return r.all(func(s *step) footprint { return slices.Concat(r.reads(s), s.validityReads, s.copied) })
}

// addsTargetsFor reports whether the rule adds items to a list that another goes through.
func (r *compiled) addsTargetsFor(other *compiled) bool {
	return r.all((*step).writes).holds(other.all(func(s *step) footprint { return s.lists }))
}

// canOvertake reports whether a rule can run before an earlier one, with no other effect than
// that its new items get that one's edits. In the webhook, they get them in the second pass.
func (r *compiled) canOvertake(earlier *compiled) bool {
	// A set also writes into the items that it has added, and so would undo the other's edits.
	lists := r.all(func(s *step) footprint {
		if s.Action == rule.ActionSet {
			return nil
		}
		return s.changes(addsItem)
	})
	reads := footprintOf(earlier.plan.MatchReads)
	for _, s := range earlier.steps {
		reads = slices.Concat(reads, footprintOf(s.Reads).outside(lists), s.validityReads.outside(lists), s.copied)
		for e := range s.Expressions() {
			_, others := earlier.plan.ReadsOf(s.Step, e)
			reads = append(reads, footprintOf(others)...)
		}
	}
	edits := earlier.all((*step).edits)
	// A rule that ends its own match does not run in the second pass.
	return !edits.meets(r.dependencies(), footprintOf(earlier.plan.MatchReads)) && !r.all((*step).edits).meets(reads, edits.outside(lists))
}

// inOnePass puts the rules of one policy in an order that needs no second pass, and refuses those for which there is none.
func inOnePass(rules []*compiled) []*compiled {
	var ordered []*compiled
	for _, r := range rules {
		place := slices.IndexFunc(ordered, r.addsTargetsFor)
		if place < 0 || slices.ContainsFunc(ordered[place:], func(earlier *compiled) bool { return !r.canOvertake(earlier) }) {
			place = len(ordered)
		}
		for _, earlier := range ordered[:place] {
			if at, reason := conflict(earlier, r); reason != "" {
				r.refuse(at, "%s; if this rule may run first, give it a lower order", reason)
			}
		}
		for _, later := range ordered[place:] {
			if _, reason := conflict(r, later); reason != "" {
				r.refuse(atOrder, "it and rule %q need a second pass, and a policy makes one", later.rule.Name)
			}
		}
		if r.problems == nil {
			ordered = slices.Insert(ordered, place, r)
		}
	}
	return ordered
}

// conflict finds a step of the second rule that cannot run after the first rule, and says why.
func conflict(first, second *compiled) (at jsontree.Pointer, reason string) {
	for _, earlier := range first.steps {
		for _, later := range second.steps {
			if reason := clash(earlier, later, first.reads(earlier), fmt.Sprintf("rule %q", first.rule.Name)); reason != "" {
				return later.at, reason
			}
		}
	}
	return nil, ""
}

// checkOtherPolicy refuses the rule if its result depends on an earlier one that is exported into another policy.
func (r *compiled) checkOtherPolicy(earlier *compiled) {
	edits, earlierEdits := r.all((*step).edits), earlier.all((*step).edits)
	touchesSame := edits.meets(earlierEdits, earlier.dependencies()) || earlierEdits.meets(r.dependencies())
	switch {
	case !touchesSame:
	case r.params != earlier.params:
		r.refuse(atSteps, "it touches the same fields as rule %q, which is in another policy since they do not read the same ConfigMap, "+
			"and policies run in no promised order", earlier.rule.Name)
	case r.rule.Denies() != earlier.rule.Denies():
		r.refuse(jsontree.Pointer{"spec", "onError"}, "it touches the same fields as rule %q, whose onError puts it in another policy, "+
			"and policies run in no promised order; give both the same onError", earlier.rule.Name)
	}
}

// checkWebhookRule refuses the rule if its result depends on an earlier one that stays with the webhook.
func (r *compiled) checkWebhookRule(earlier *compiled) {
	if earlier.rule.Audits() {
		return
	}
	edits := r.all((*step).edits)
	touched := slices.Concat(edits, r.all(r.reads))
	for _, s := range earlier.plan.Steps {
		changesIt := slices.ContainsFunc(touched, s.MayChange)
		if changesIt || edits.meets(footprintOf(s.Reads), footprintOf(earlier.plan.MatchReads)) {
			r.refuse(atOrder, "it must run after rule %q, which touches the same fields and stays with the webhook", earlier.rule.Name)
		}
	}
}

// checkTemplateReads refuses the rule if it reads a part of a pod template that another edits, since no policy makes that edit.
func (r *compiled) checkTemplateReads(other *compiled) {
	for _, written := range other.plan.Steps {
		isLeftOut := !slices.ContainsFunc(other.steps, func(s *step) bool { return s.Step == written })
		if isLeftOut && slices.ContainsFunc(r.all(r.reads), written.MayChange) {
			r.refuse(atSteps, "it reads what rule %q writes into the pod template of a %s, and a policy makes that edit only in Pods", other.rule.Name, r.plan.Kind)
		}
	}
}
