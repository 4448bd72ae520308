package rule

import (
	"errors"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// stepSource is a step checked as far as it can be without knowing the kind.
type stepSource struct {
	Step
	at   jsontree.Pointer
	when string
	// fragment is the value of default or set, and fragmentAt its place.
	fragment   *jsontree.Node
	fragmentAt jsontree.Pointer
}

// steps returns those that are sound enough to check against a kind.
func (c *checker) steps(written []v1alpha1.Step) []stepSource {
	if len(written) == 0 {
		c.reportf(place(atSpec, "steps"), "a rule needs at least one step")
	}
	var steps []stepSource
	for i, step := range written {
		source := stepSource{at: place(atSpec, "steps", strconv.Itoa(i)), when: step.When}
		hasTarget := c.target(&source, step)
		hasAction := c.action(&source, step, c.value.Get("spec", "steps").Items()[i])
		if hasTarget && hasAction {
			steps = append(steps, source)
		}
	}
	return steps
}

// target fills in what the step works on, and reports whether that is clear.
func (c *checker) target(s *stepSource, step v1alpha1.Step) bool {
	targets := []v1alpha1.Target{v1alpha1.TargetObject, v1alpha1.TargetPod, v1alpha1.TargetContainers}
	s.Target = checkEnum(c, place(s.at, "target"), step.Target, targets...)
	if s.Target == v1alpha1.TargetContainers {
		s.Containers = c.containerFilter(place(s.at, "containers"), step.Containers)
	} else if step.Containers != nil {
		c.reportf(place(s.at, "containers"), "this filter needs target: Containers")
		return false
	}
	var err error
	if step.Each != "" {
		s.Each, err = parseEach(step.Each)
		c.report(place(s.at, "each"), err)
	}
	return err == nil && slices.Contains(targets, s.Target)
}

func parseEach(text string) (fieldpath.Path, error) {
	path, err := parsePath(text)
	switch {
	case err != nil:
		return nil, err
	case len(path) == 0:
		return nil, errors.New("want the path of a list below the target")
	case path[len(path)-1].Items():
		return path, nil
	default:
		return path.Join(fieldpath.Segment{}), nil
	}
}

func (c *checker) containerFilter(at jsontree.Pointer, written *v1alpha1.ContainerFilter) *ContainerFilter {
	filter := &ContainerFilter{Types: []v1alpha1.ContainerType{v1alpha1.ContainerApp}}
	if written == nil {
		return filter
	}
	types := []v1alpha1.ContainerType{v1alpha1.ContainerApp, v1alpha1.ContainerInit, v1alpha1.ContainerSidecar, v1alpha1.ContainerEphemeral}
	checkEnums(c, itemsOf(at, "types"), written.Types, types...)
	if len(written.Types) > 0 {
		filter.Types = written.Types
	}
	filter.Names, filter.ExcludeNames, filter.Images = written.Names, written.ExcludeNames, written.Images
	return filter
}

// action fills in what the step does, and reports whether that is clear. It reads
// the step's JSON, since decoding takes a null for an absent field.
func (c *checker) action(s *stepSource, step v1alpha1.Step, raw *jsontree.Node) bool {
	position := checkEnum(c, place(s.at, "position"), step.Position, v1alpha1.PositionLast, v1alpha1.PositionFirst)
	s.Prepend = position == v1alpha1.PositionFirst
	actions := 0
	for action, field := range []string{ActionDefault: "default", ActionSet: "set", ActionRemove: "remove"} {
		if value := raw.Get(field); value != nil {
			s.Action = Action(action)
			s.fragment = value
			s.fragmentAt = place(s.at, field)
			actions++
		}
	}
	if actions != 1 {
		c.reportf(s.at, "a step needs exactly one of default, set and remove")
		return false
	}
	if s.Action == ActionRemove {
		c.removals(s, step)
	}
	return true
}

func (c *checker) removals(s *stepSource, step v1alpha1.Step) {
	if len(step.Remove) == 0 {
		c.reportf(s.fragmentAt, "want a list of paths")
	}
	if step.Position != "" {
		c.reportf(place(s.at, "position"), "this is for default and set, which add items")
	}
	for i, text := range step.Remove {
		path, err := parsePath(text)
		if err == nil && len(path) == 0 && step.Each == "" && s.Target != v1alpha1.TargetContainers {
			err = errors.New(`"." is a list item, so it needs each or target: Containers`)
		}
		c.report(itemsOf(s.at, "remove")(i), err)
		s.Remove = append(s.Remove, path)
	}
}
