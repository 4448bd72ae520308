package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
)

// candidate is a rule that may match the request, and how it has fared so far.
type candidate struct {
	*rule.Rule
	// plan is nil if the rule cannot match, and is here only so that the trace can say why.
	plan *rule.Plan

	matched bool
	// skipped says why the rule did not match in its last turn.
	skipped string
	// failure is why it failed in its last turn, in which it was given lastInput.
	failure   error
	lastInput *jsontree.Node
	// hadEdits is set once its edits have been part of any attempt.
	hadEdits bool
	// overridden are its defaults that found their setting present in another spelling.
	overridden []merge.Overridden

	// isDropped makes the failure final: the rule gets no turn in later attempts.
	isDropped bool
	// droppedBeside has the rules that may be why it failed. They are those that
	// had edited the object and, if it ran out of time, those that had used that time.
	droppedBeside []*candidate
}

// enforced reports whether the rule has a part in the next attempt.
func (r *candidate) enforced() bool { return r.plan != nil && !r.Audits() && !r.isDropped }

// fresh returns the rule as if it had had no turn, for a trial that must leave no mark on r.
func (r *candidate) fresh() *candidate { return &candidate{Rule: r.Rule, plan: r.plan} }

// firstCandidates returns those for the object as the request has it.
func (c *call) firstCandidates() []*candidate {
	if c.options.Explain || c.boundPodErr != nil {
		return c.newCandidates(c.rules.Rules())
	}
	return c.newCandidates(c.rules.Candidates(c.kind, c.namespace, c.object))
}

// newlySelected returns the rules that an edit of the object's name or labels has made candidates.
func (c *call) newlySelected(ch change) []*candidate {
	if ch.after.Get("metadata") == ch.before.Get("metadata") {
		return nil
	}
	return c.newCandidates(c.rules.Selected(c.kind, ch.after))
}

// newCandidates returns a candidate for each of the rules that can match the request and is not one yet.
func (c *call) newCandidates(rules []*rule.Rule) []*candidate {
	var candidates []*candidate
	for _, r := range rules {
		if c.isCandidate(r) {
			continue
		}
		plan, reason := c.planOf(r)
		switch {
		case reason == "":
			candidates = append(candidates, &candidate{Rule: r, plan: plan})
		case c.options.Explain:
			candidates = append(candidates, &candidate{Rule: r, skipped: reason})
		}
	}
	return candidates
}

// planOf returns a rule's plan for the request, or else why the rule cannot match in any pass.
func (c *call) planOf(r *rule.Rule) (plan *rule.Plan, mismatch string) {
	plan = r.Plan(c.kind, c.request.Kind.Version)
	if plan == nil && r.HasWildcard() {
		return nil, whyNoWildcardMatches(r, c.kind)
	}
	if reason := c.mismatchRequest(r); reason != "" {
		return nil, reason
	}
	if !plan.Kind.IsStandIn() {
		return plan, ""
	}
	if c.namespace == "" && r.Match.ChoosesNamespaces() {
		return nil, "the object is in no namespace, and the rule's wildcard is for some namespaces only"
	}
	// A custom kind that no rule names is described anew for each request. Taking the
	// call's description has all the rules, the guards and the record share one.
	return plan.For(c.describedKind(), c.request.Kind.Version), ""
}

func whyNoWildcardMatches(r *rule.Rule, kind kubeschema.GroupKind) string {
	switch {
	case r.ExcludedKinds.Has(kind):
		return "the kind is in match.excludeKinds"
	case kubeschema.MustBeNamed(kind):
		return "no wildcard stands for the kind, and match.kinds does not name it"
	default:
		return "the kind is not in match.kinds"
	}
}

func (c *call) isCandidate(r *rule.Rule) bool {
	_, found := slices.BinarySearchFunc(c.candidates, r, func(known *candidate, r *rule.Rule) int { return rule.RunOrder(known.Rule, r) })
	return found
}

func (c *call) addCandidates(candidates []*candidate) {
	c.candidates = append(c.candidates, candidates...)
	slices.SortFunc(c.candidates, func(a, b *candidate) int { return rule.RunOrder(a.Rule, b.Rule) })
	c.candidates = slices.CompactFunc(c.candidates, func(a, b *candidate) bool { return a.Rule == b.Rule })
}
