package engine

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// defaultStep is one run of a default step that wrote something.
type defaultStep struct {
	rule          *candidate
	step          *rule.Step
	before, after *jsontree.Node
}

// standBack is a leaf or a list item that a default step leaves out of this object.
type standBack struct {
	path   fieldpath.Path
	reason string
	// written is the object as the step left it while it still made the edit.
	written *jsontree.Node
	// reconsidered is set once it has had a second look.
	reconsidered bool
	// recalled is set while it is written after all.
	recalled bool
}

// standBack tells the steps of some defaults to do without them from now on.
func (c *call) standBack(defaults []faultyDefault) {
	if c.standingBack == nil {
		c.standingBack = map[*rule.Step]*fieldpath.Index[*standBack]{}
	}
	for _, faulty := range defaults {
		edit := faulty.edit
		if known := c.findStandBack(edit); known != nil {
			known.recalled = false
			continue
		}
		step := edit.by.step
		if c.standingBack[step] == nil {
			c.standingBack[step] = &fieldpath.Index[*standBack]{}
		}
		c.standingBack[step].Add(edit.path, &standBack{path: edit.path, reason: c.reasonToStandBack(faulty), written: edit.by.after})
	}
}

func (c *call) reasonToStandBack(faulty faultyDefault) string {
	_, mustRedact := c.redactorForClient(faulty.edit.by.rule)
	switch {
	case mustRedact:
		return faulty.problem.Redacted
	case faulty.problem.Path.ID() == faulty.edit.path.ID():
		return faulty.problem.Reason // The trace names this path already.
	default:
		return faulty.problem.Error()
	}
}

// findStandBack returns nil if the edit has never been told to stand back.
func (c *call) findStandBack(edit *defaultEdit) *standBack {
	if found := c.standingBack[edit.by.step].Below(edit.path...).Here(); len(found) > 0 {
		return found[0]
	}
	return nil
}

func (c *call) standsBack(edit *defaultEdit) bool {
	known := c.findStandBack(edit)
	return known != nil && !known.recalled
}

// leftOutBy returns what a default step leaves out at present.
func (c *call) leftOutBy(step *rule.Step) []*standBack {
	return slices.DeleteFunc(c.standingBack[step].Overlapping(nil), func(s *standBack) bool { return s.recalled })
}

// withoutStandBacks returns what a default step wrote, without what it has been told to leave out.
func (c *call) withoutStandBacks(step *rule.Step, before, after *jsontree.Node) *jsontree.Node {
	if c.standingBack[step] == nil {
		return after
	}
	var paths []fieldpath.Path
	for _, s := range c.leftOutBy(step) {
		paths = append(paths, s.path)
	}
	return merge.Revert(c.objectType(), before, after, paths)
}

// recallDefault looks for a default that stood back only because of another default,
// which has since stood back too. It lets the first that it finds be written again.
func (c *call) recallDefault(mutated *jsontree.Node) (found bool) {
	leftOut := c.allLeftOut()
	if len(leftOut) < 2 {
		return false
	}
	known := validity.SetOf(c.problems(mutated))
	for _, s := range leftOut {
		if c.recalls == maxSuspects || c.clock.searchIsOver() {
			return false
		}
		if s.reconsidered {
			continue
		}
		s.reconsidered = true
		c.recalls++
		withDefault := merge.Revert(c.objectType(), s.written, mutated, []fieldpath.Path{s.path})
		if withDefault != mutated && known.HasAll(validity.SetOf(c.problems(withDefault))) {
			s.recalled = true
			return true
		}
	}
	return false
}

// allLeftOut returns what all the default steps leave out, in the order that they run.
func (c *call) allLeftOut() []*standBack {
	if c.standingBack == nil {
		return nil
	}
	var leftOut []*standBack
	for _, r := range c.candidates {
		if r.plan == nil {
			continue
		}
		for _, step := range r.plan.Steps {
			leftOut = append(leftOut, c.leftOutBy(step)...)
		}
	}
	return leftOut
}

// stoodBack lists, for the trace, the defaults of a rule that were left out, each once.
func (c *call) stoodBack(r *candidate) []StoodBack {
	var list []StoodBack
	for _, step := range r.plan.Steps {
		for _, s := range c.leftOutBy(step) {
			list = append(list, StoodBack{Path: s.path.String(), Reason: oneLine(s.reason)})
		}
	}
	seen := map[string]bool{}
	for _, o := range r.overridden {
		if path := o.Written.String(); !seen[path] {
			seen[path] = true
			list = append(list, StoodBack{Path: path, Reason: "the object has this setting in " + o.Present.String()})
		}
	}
	return list
}
