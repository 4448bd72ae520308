package engine

import (
	"fmt"
	"slices"
	"strings"
)

// report turns what has been decided into the answer.
func (c *call) report(decided guarded) Result {
	var result Result
	var unproven error
	traces := c.attribute(decided)
	isDenied := slices.ContainsFunc(c.candidates, func(r *candidate) bool { return r.failure != nil && r.Denies() })
	if !isDenied {
		result.Patch, result.Object, unproven = c.prove(c.recorded(decided))
		result.Withdrawn = c.withdrawn(decided)
	}
	if c.options.Preview && decided.mutated != c.bare() {
		result.Differences = c.differences(decided)
	}

	// Audit rules run only now, so that they cannot take time which the patch needs.
	c.auditAll(decided, traces)
	result.Fault = c.fault
	result.LaterPass = c.laterPass
	for _, r := range c.candidates {
		if trace := c.traceOf(r, traces[r]); trace != nil {
			result.addTrace(r, *trace)
		}
	}

	switch {
	case result.Denial != "":
		result.dropEdits(Unchanged, "")
	case unproven != nil:
		c.reportUnproven(&result, unproven, traces)
	}
	return result
}

// traceOf returns a rule's entry in the trace, or nil if it gets none. ofEdits is nil if it made no edit.
func (c *call) traceOf(r *candidate, ofEdits *RuleTrace) *RuleTrace {
	var trace *RuleTrace
	switch {
	case r.failure != nil:
		trace = c.failureTrace(r)
	case ofEdits != nil:
		trace = ofEdits
	case r.matched:
		trace = &RuleTrace{Outcome: Unchanged}
	case c.options.Explain:
		trace = &RuleTrace{Outcome: Skipped, Reason: r.skipped}
	default:
		return nil
	}
	trace.Rule = r.Name
	if r.matched {
		trace.StoodBack = c.stoodBack(r)
	}
	return trace
}

// addTrace adds a rule's entry, with the warnings or the denial that it calls for.
func (r *Result) addTrace(of *candidate, trace RuleTrace) {
	r.Trace = append(r.Trace, trace)
	switch {
	case trace.Outcome == Audited:
		r.warn("rule %q (Audit) would change %s", trace.Rule, brief(trace.Paths))
	case trace.Outcome == Failed && of.Denies():
		r.deny("rule %q failed: %s", trace.Rule, trace.Reason)
	case trace.Outcome == Failed:
		r.warn("rule %q failed: %s", trace.Rule, trace.Reason)
	}

	// What other guards hold reaches the pods later or by another way. What this guard
	// holds never does, so the rule needs changing and somebody has to be told.
	var claimed []string
	for _, hold := range trace.Held {
		if hold.Guard == GuardClaimed {
			claimed = append(claimed, hold.Path)
		}
	}
	if claimed != nil {
		r.warn("rule %q did not change %s: the controller's selector may need it as it is", trace.Rule, brief(claimed))
	}
}

func (r *Result) warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, "kubegraft: "+fmt.Sprintf(format, args...))
}

// deny adds a reason to refuse the request.
func (r *Result) deny(format string, args ...any) {
	if r.Denial != "" {
		r.Denial += "; "
	}
	r.Denial += fmt.Sprintf(format, args...)
}

// dropEdits corrects the trace of an answer that carries no patch after all.
func (r *Result) dropEdits(outcome Outcome, cause string) {
	r.Withdrawn = nil
	for i, trace := range r.Trace {
		if trace.Outcome == Applied {
			r.Trace[i] = RuleTrace{Rule: trace.Rule, Outcome: outcome, Reason: cause, Cause: cause}
		}
	}
}

// brief joins the first few of a list, and counts the rest.
func brief(list []string) string {
	const most = 5
	if len(list) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:most], ", "), len(list)-most)
	}
	return strings.Join(list, ", ")
}

// oneLine puts a message on one line, and cuts it short, since it may quote any amount of the object.
func oneLine(message string) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.1000s", message)), " ")
}
