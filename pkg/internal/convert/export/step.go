package export

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// step is one step of a rule as operations, with all that decides its place among the others.
type step struct {
	*rule.Step
	at         jsontree.Pointer
	requests   []v1alpha1.Operation
	operations []operation

	// lists are those that the step goes through to find its targets.
	lists footprint
	// validityReads are what it reads to keep the object valid.
	validityReads footprint
	// defaulted are the fields that it defaults, and that the API server fills in after each mutation.
	defaulted footprint
	// copied are the limits that must not have been copied to their requests yet, as they are after each mutation.
	copied footprint
	// claimed are the labels that it leaves alone if a controller's object came with them.
	claimed footprint

	// translations has each of the step's expressions as the API server is given it.
	translations map[*celenv.Expression]expr
	mayFail      bool
}

// changes returns the places of the operations that have one of some effects.
func (s *step) changes(effects ...effect) footprint {
	var places footprint
	for _, o := range s.operations {
		if slices.Contains(effects, o.effect) {
			places = append(places, o.changes...)
		}
	}
	return places
}

func (s *step) writes() footprint   { return s.changes(writesValue, addsItem) }
func (s *step) removals() footprint { return s.changes(removesValue, removesItems) }
func (s *step) edits() footprint    { return slices.Concat(s.writes(), s.removals()) }

func (c *compiler) overwrites() bool { return c.step.Action == rule.ActionSet }

func (c *compiler) emit(effect effect, at place, condition, value expr) {
	if condition != no {
		c.step.operations = append(c.step.operations, operation{
			effect: effect, gate: c.gate, loops: at.loops, condition: condition, pointer: at.pointer, value: value, changes: at.keys,
		})
	}
}

// compileStep fills in the operations of c.step.
func (c *compiler) compileStep() {
	self, list := c.targets()
	if c.step.Action == rule.ActionRemove {
		c.removals(self, list)
		return
	}
	self = c.keepTargets(self)
	self.source = below(c.step.at, "default")
	if c.overwrites() {
		self.source = below(c.step.at, "set")
	}
	if c.step.Fragment.Kind != jsontree.Object {
		c.refuse(self.source, "a policy cannot replace a whole item")
	}
	c.merge(c.step.Fragment, self)
}

func (c *compiler) removals(self, list place) {
	kept := self
	if slices.ContainsFunc(c.step.Remove, func(path fieldpath.Path) bool { return len(path) > 0 }) {
		kept = c.keepTargets(self)
	}
	for i, path := range c.step.Remove {
		source := below(c.step.at, "remove", strconv.Itoa(i))
		earlier, count := c.step.edits(), len(c.step.operations)
		if len(path) == 0 {
			self.source = source
			c.remove(self, list, "")
		} else {
			kept.source = source
			at, parent := c.follow(kept, path, "")
			c.remove(at, parent, path[len(path)-1].Key)
		}
		if len(c.step.operations) > count && c.step.operations[count].changes.meets(earlier) {
			c.refuse(source, "this overlaps another path of the step; remove it in a step of its own")
		}
	}
}
