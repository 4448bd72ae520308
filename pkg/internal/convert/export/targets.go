package export

import (
	"slices"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/matchcel"
)

// targets returns the place of self and, under each, that of the list that it is in.
func (c *compiler) targets() (self, list place) {
	self = c.top()
	if filter := c.step.Containers; filter != nil {
		var lists []string
		for _, path := range c.step.Paths {
			lists = append(lists, path.List)
		}
		self = c.containers(lists...)
		if len(c.step.Each) == 0 {
			self.current.root, self.loops[0].item = celenv.Self, celenv.Self
		}
		self.container.current = self.current
		self.loops[0].filter = selects(filter, self.container)
		c.step.lists = self.keys
	}
	self.source = below(c.step.at, "each")
	self, list = c.follow(self, c.step.Each, celenv.Self)
	if len(c.step.Each) > 0 {
		c.step.lists = self.keys
	}

	c.self = self.current.root
	if c.step.When == nil {
		return self, list
	}
	when := c.translate(c.step.When, below(c.step.at, "when"))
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
