package engine

import (
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/merge"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/record"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/validity"
)

// maxRounds is how often the rules run before every earlier edit is put back.
const maxRounds = 3

// decideOnOwnObject runs the rules on the object without our earlier edits. It can turn out that
// some of those are needed, as a volume is that the user has mounted. They are put back, and the rules run again.
func (c *call) decideOnOwnObject() (guarded, error) {
	c.takeOutEarlierEdits()
	for round := 1; ; round++ {
		decided, err := c.decide()
		if err != nil {
			return guarded{}, err
		}
		decided.kept = c.adjustToSentPod(decided.kept)
		from, needed := c.neededEdits(decided)
		if len(needed) == 0 || round > maxRounds {
			return decided, nil
		}
		object := c.putBack(from, needed)
		if object == c.object || round == maxRounds {
			object = from
		}
		if object == c.object {
			return decided, nil
		}
		c.startOver(object)
	}
}

// neededEdits returns what goes wrong because earlier edits were taken out, and a form of the object that has those.
func (c *call) neededEdits(decided guarded) (from *jsontree.Node, problems []validity.Problem) {
	bare, baseline := c.bare(), decided.baseline.Object
	if c.history().IsFromTemplate() {
		problems = c.unvalidated(decided.mutated)
	}
	if c.object != bare {
		problems = append(problems, c.problemsSince(bare, decided.kept)...)
	}
	if problems != nil || baseline == bare || c.objectType().OpenAPI == nil {
		return bare, problems
	}
	// A manifest that replaces the object lacks our edits, also where a CRD makes them immutable.
	return baseline, slices.DeleteFunc(c.problemsSince(baseline, decided.kept), func(p validity.Problem) bool { return !p.Frozen })
}

// putBack returns the object that the rules run on, with the values that from has at the causes of some problems.
func (c *call) putBack(from *jsontree.Node, problems []validity.Problem) *jsontree.Node {
	differences := c.leavesBetween(from, c.object)
	var paths []fieldpath.Path
	for _, problem := range problems {
		paths = append(paths, atClosestCause(problem, differences)...)
	}
	return merge.Revert(c.objectType(), from, c.object, paths)
}

// unvalidated finds the places where a Pod would get something that only its record has. Whoever
// wrote the workload could have forged that, and the workload's validation never looked at it.
func (c *call) unvalidated(mutated *jsontree.Node) []validity.Problem {
	var problems []validity.Problem
	for _, edit := range c.start.Undone {
		inTemplate, inPod := c.history().Get(c.bare(), edit), c.history().Get(mutated, edit)
		if jsontree.Equal(inPod, inTemplate) {
			continue
		}
		if jsontree.Equal(inPod, c.history().Get(c.object, edit)) || hasUnseenPart(inPod, edit, inTemplate) {
			problems = append(problems, validity.Problem{Path: edit.Path, Causes: []fieldpath.Path{edit.Path}})
		}
	}
	return problems
}

// hasUnseenPart reports whether a value has taken a part of what an edit replaced, such as
// an image's registry, which the template's value does not have.
func hasUnseenPart(value *jsontree.Node, edit record.Undone, inTemplate *jsontree.Node) bool {
	lower := func(scalar *jsontree.Node) string { return strings.ToLower(scalar.Text()) }
	text, seen := lower(value), lower(inTemplate)
	parts := strings.FieldsFunc(lower(edit.Was), func(r rune) bool { return strings.ContainsRune("/:@, ", r) })
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) && !strings.Contains(seen, part) })
}

// startOver forgets all that the rules have done, so that they can run on another object.
func (c *call) startOver(object *jsontree.Node) {
	c.object = object
	c.progress = progress{}
}

// problemsSince returns the problems of an edited object that another form of it does not have.
func (c *call) problemsSince(original, edited *jsontree.Node) []validity.Problem {
	var problems []validity.Problem
	for _, kind := range c.history().Kinds {
		problems = append(problems, c.newWrite(kind, original).Problems(c.ctx, edited)...)
	}
	return problems
}
