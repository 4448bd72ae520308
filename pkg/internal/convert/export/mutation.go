package export

import (
	"cmp"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
)

// A policy's mutations run one after another, and each sees what the earlier ones did. One that
// fails is skipped whole. Each costs the API server an encoding and a decoding of the
// object, so steps share one wherever that changes neither the result nor what a failure drops.

// part is the steps of one rule that are in one mutation.
type part struct {
	*compiled
	steps []*step
}

// parts divides the rule's steps among as few mutations as it can.
func (r *compiled) parts() []part {
	var parts []part
	for _, s := range r.steps {
		last := len(parts) - 1
		if last >= 0 && !parts[last].affects(r, s) {
			parts[last].steps = append(parts[last].steps, s)
		} else {
			parts = append(parts, part{r, []*step{s}})
		}
	}
	return parts
}

// affects reports whether a later step must see the part's edits.
func (p part) affects(r *compiled, later *step) bool {
	return slices.ContainsFunc(p.steps, func(s *step) bool {
		return s.edits().meets(r.reads(later), later.validityReads, later.edits())
	})
}

// checkFailsAsOne refuses a rule that takes several mutations, if some of them could run without the others.
func (c *compiler) checkFailsAsOne() {
	parts := c.parts()
	for _, p := range parts[:len(parts)-1] {
		for _, s := range p.steps {
			if place := s.edits().overlap(footprintOf(c.plan.MatchReads)); place != "" {
				c.refuse(s.at, "this changes %s, so that the rule might not match for its later steps; split the rule", place)
			}
		}
	}
	failing := slices.IndexFunc(c.steps, func(s *step) bool { return s.mayFail })
	if len(parts) > 1 && failing >= 0 && !c.rule.Denies() {
		c.refuse(c.steps[failing].at, "this may fail, and a policy could not take back the rule's other steps then; "+
			"split the rule, read fields with .? and orValue(), or use onError: Deny")
	}
}

// requests returns the operations, CREATE or UPDATE, on which any of the rule's steps runs.
func (r *compiled) requests() []v1alpha1.Operation {
	var requests []v1alpha1.Operation
	for _, s := range r.steps {
		requests = append(requests, s.requests...)
	}
	return distinct(requests)
}

func distinct(requests []v1alpha1.Operation) []v1alpha1.Operation {
	return slices.Compact(slices.Sorted(slices.Values(requests)))
}

// isAmong tests that a request, which is one of all, is one of some.
func isAmong(some, all []v1alpha1.Operation) expr {
	if slices.Equal(distinct(some), all) {
		return yes
	}
	return equal("request.operation", quote(string(some[0])))
}

// operations returns those of all the part's steps. Two steps may add the
// same parent, so all parents come first, before anything is written into them.
func (p part) operations() []operation {
	var parents, edits []operation
	for _, s := range p.steps {
		for _, o := range s.operations {
			o.gate = and(isAmong(s.requests, p.requests()), o.gate)
			if o.effect == addsParent {
				parents = append(parents, o)
			} else {
				edits = append(edits, o)
			}
		}
	}
	outerFirst := func(a, b operation) int { return cmp.Compare(len(a.changes[0]), len(b.changes[0])) }
	slices.SortStableFunc(parents, outerFirst)
	return append(parents, edits...)
}

// mutation is parts of different rules that are sent as one patch.
type mutation []part

// mostOperations keeps a mutation that rules share far below the API server's limit on
// cost. Each operation goes through a list at most once, for about ten units an item.
const mostOperations = 12

func mutationsOf(rules []*compiled) []mutation {
	var mutations []mutation
	for _, r := range rules {
		for _, p := range r.parts() {
			last := len(mutations) - 1
			if last >= 0 && mutations[last].canTake(p) {
				mutations[last] = append(mutations[last], p)
			} else {
				mutations = append(mutations, mutation{p})
			}
		}
	}
	return mutations
}

// canTake keeps apart the rules that can fail. That includes any with an expression, which could cost too much.
func (m mutation) canTake(next part) bool {
	count := 0
	for _, p := range append(slices.Clip(m), next) {
		if p.plan.When != nil || slices.ContainsFunc(p.steps, func(s *step) bool { return s.mayFail || len(s.translations) > 0 }) {
			return false
		}
		count += len(p.operations())
	}
	return count <= mostOperations && !slices.ContainsFunc(m, func(p part) bool {
		return p.touches().meets(next.touches()) || slices.ContainsFunc(next.steps, func(s *step) bool { return p.affects(next.compiled, s) })
	})
}

// touches returns the places of all the part's operations, its parents included.
func (p part) touches() footprint {
	var places footprint
	for _, o := range p.operations() {
		places = append(places, o.changes...)
	}
	return places
}

// source returns the text of the part's patch, under the rule's name, with each operation on a line of its own.
func (p part) source(matches expr) (string, error) {
	var lines []string
	for _, o := range p.operations() {
		line, err := format(o.cel())
		if err != nil {
			return "", err
		}
		isConditional := o.gate != yes || len(o.loops) == 0 && o.condition != yes
		if isConditional {
			line = "(" + line + ")"
		}
		lines = append(lines, line)
	}
	text := strings.Join(lines, "\n+ ")
	if matches != yes {
		skips, err := format(not(matches))
		if err != nil {
			return "", err
		}
		text = "(" + skips + " ? [] :\n  " + strings.ReplaceAll(text, "\n", "\n  ") + ")"
	}
	return "// " + p.rule.Name + "\n" + text, nil
}
