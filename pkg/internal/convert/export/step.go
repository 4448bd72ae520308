package export

import (
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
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

	hasExpressions, mayFail bool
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

func (c *compiler) overwrites() bool { return c.written.Action == rule.ActionSet }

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
	if c.written.Action == rule.ActionRemove {
		c.removals(self, list)
		return
	}
	self = c.keepTargets(self)
	self.source = below(c.step.at, "default")
	if c.overwrites() {
		self.source = below(c.step.at, "set")
	}
	if c.written.Fragment.Kind != jsontree.Object {
		c.refuse(self.source, "a policy cannot replace a whole item")
	}
	c.merge(c.written.Fragment, self)
}

func (c *compiler) removals(self, list place) {
	kept := self
	if slices.ContainsFunc(c.written.Remove, func(path fieldpath.Path) bool { return len(path) > 0 }) {
		kept = c.keepTargets(self)
	}
	for i, path := range c.written.Remove {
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

// targets returns the place of self and, under each, that of the list that it is in.
func (c *compiler) targets() (self, list place) {
	self = c.top()
	if filter := c.written.Containers; filter != nil {
		var lists []string
		for _, path := range c.written.Paths {
			lists = append(lists, path.List)
		}
		self = c.containers(lists...)
		if len(c.written.Each) == 0 {
			self.current.root, self.loops[0].item = celenv.Self, celenv.Self
		}
		self.container.current = self.current
		self.loops[0].filter = selects(filter, self.container)
		c.step.lists = self.keys
	}
	self.source = below(c.step.at, "each")
	self, list = c.follow(self, c.written.Each, celenv.Self)
	if len(c.written.Each) > 0 {
		c.step.lists = self.keys
	}

	c.self = self.current.root
	if c.written.When == nil {
		return self, list
	}
	when := c.translate(c.written.When, below(c.step.at, "when"))
	if len(self.loops) == 0 {
		c.gate = and(c.gate, c.define("When", when))
	} else {
		last := &self.loops[len(self.loops)-1]
		last.filter = and(last.filter, when)
	}
	return self, list
}

// keepTargets puts the targets that need any choosing in a variable, by their pointers, so that all operations can share that.
func (c *compiler) keepTargets(self place) place {
	switch {
	case len(self.loops) == 0, len(self.loops) == 1 && self.loops[0].isByPointer && self.loops[0].filter == yes:
		return self
	case len(self.loops) == 1 && self.loops[0].isByPointer:
		self.loops = []loop{byPointer(c.define("Targets", self.loops[0].transform("transformMap", celenv.Self)), celenv.Self)}
	default:
		self.loops = []loop{byPointer(c.define("Targets", gather(self.loops, self.pointer, celenv.Self)), celenv.Self)}
		self.pointer = pointer{start: "path"}
	}
	return self
}

func byPointer(targets, name expr) loop {
	return loop{over: targets, key: "path", item: name, filter: yes, isByPointer: true}
}

// containers returns the place of each container in some of the Pod's lists.
func (c *compiler) containers(lists ...string) place {
	spec := c.top().child("spec")
	at := c.editableChild(spec, lists[0])
	name, each, isInit := lists[0], at.items("c", everyItem), at.container.isInit
	if len(lists) > 1 {
		at.loops = []loop{{over: listOf(lists), key: "n", item: "name", filter: yes}}
		at.current = ref{root: code("$1[?name].orValue([])", spec.current.value())}
		at.pointer = spec.pointer.below("name")
		at.keys = append(at.keys, spec.child(lists[1]).keys...)
		name, each = "containersAndInitContainers", at.items("c", everyItem)
		isInit = code("path.startsWith($1)", spec.child(kubeschema.InitContainers).pointer.cel())
	}
	each.loops = []loop{byPointer(c.share(name, gather(each.loops, each.pointer, "c")), "container")}
	each.pointer = pointer{start: "path"}
	each.current = c.named("container")
	each.container = container{current: each.current, keys: each.keys, isInit: isInit}
	return each
}

func everyItem(ref) expr { return yes }

// allContainers returns a list of the Pod's containers, its init containers included.
func (c *compiler) allContainers() expr {
	spec := c.object().get("spec")
	return c.share("allContainers", code("$1 + $2", spec.get(kubeschema.AppContainers).or(emptyList), spec.get(kubeschema.InitContainers).or(emptyList)))
}

// selects is rule.ContainerFilter.Selects, for a container in one of the filter's lists.
func selects(filter *rule.ContainerFilter, in container) expr {
	name, image := in.current.get("name").or(emptyText), in.current.get("image").or(emptyText)
	tests := slices.Concat(matchcel.NameTests(string(name), filter.Names, filter.ExcludeNames), matchcel.NameTests(string(image), filter.Images, nil))

	takesInit, takesSidecar := slices.Contains(filter.Types, v1alpha1.ContainerInit), slices.Contains(filter.Types, v1alpha1.ContainerSidecar)
	switch {
	case takesInit == takesSidecar:
		return allOf(tests)
	case takesInit:
		return and(or(not(in.isInit), not(isSidecar(in.current))), allOf(tests))
	default:
		return and(or(not(in.isInit), isSidecar(in.current)), allOf(tests))
	}
}
