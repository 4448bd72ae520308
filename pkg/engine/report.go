package engine

import (
	"fmt"
	"slices"
	"strings"
)

// report turns the guarded result into the answer.
func (c *call) report(outcome guarded) Result {
	var result Result
	var unproven error
	traces := c.attribute(outcome)
	if !slices.ContainsFunc(c.runs, func(r *run) bool { return r.failure != nil && r.Denies() }) {
		result.Patch, result.Object, unproven = c.prove(outcome.kept)
	}
	c.auditAll(outcome, traces)
	result.Fault = c.fault
	for _, r := range c.runs {
		trace := traces[r]
		switch {
		case r.failure != nil:
			trace = c.failureTrace(r)
		case trace != nil:
		case r.matched:
			trace = &RuleTrace{Outcome: Unchanged}
		case c.options.Explain:
			trace = &RuleTrace{Outcome: Skipped, Reason: r.skipped}
		default:
			continue
		}
		trace.Rule = r.Name
		if r.matched {
			trace.StoodBack = c.stoodBack(r)
		}
		result.note(*trace, r.Denies())
	}
	if result.Denial != "" {
		result.dropEdits(Unchanged, "")
	} else if unproven != nil {
		c.reportUnproven(&result, unproven, traces)
	}
	return result
}

func (r *Result) note(trace RuleTrace, denies bool) {
	r.Trace = append(r.Trace, trace)
	switch trace.Outcome {
	case Audited:
		r.say(false, "rule %q (Audit) would change %s", trace.Rule, brief(trace.Paths))
	case Failed:
		r.say(denies, "rule %q failed: %s", trace.Rule, trace.Reason)
	}
	// The other guards only put an edit off. This one holds it for good, so its rule needs changing.
	var claimed []string
	for _, hold := range trace.Held {
		if hold.Guard == GuardClaimed {
			claimed = append(claimed, hold.Path)
		}
	}
	if claimed != nil {
		r.say(false, "rule %q did not change %s: the controller's selector may need it as it is", trace.Rule, brief(claimed))
	}
}

// say adds a warning or, if it denies, a reason for refusal.
func (r *Result) say(denies bool, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	switch {
	case !denies:
		r.Warnings = append(r.Warnings, "kubegraft: "+message)
	case r.Denial == "":
		r.Denial = message
	default:
		r.Denial += "; " + message
	}
}

// dropEdits corrects the trace of an answer that carries no patch after all.
func (r *Result) dropEdits(outcome Outcome, cause string) {
	for i, trace := range r.Trace {
		if trace.Outcome == Applied {
			r.Trace[i] = RuleTrace{Rule: trace.Rule, Outcome: outcome, Reason: cause, Cause: cause}
		}
	}
}

func brief(list []string) string {
	const most = 5
	if len(list) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(list[:most], ", "), len(list)-most)
	}
	return strings.Join(list, ", ")
}

// oneLine also bounds a message, which may quote any amount of the object.
func oneLine(message string) string {
	return strings.Join(strings.Fields(fmt.Sprintf("%.1000s", message)), " ")
}
