package lint

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// conflicts holds the writes seen so far, by field.
type conflicts map[string][]write

// Conflict is two rules that can put different values in one place.
type Conflict struct {
	// Winner and Loser are the rules' names.
	Winner, Loser string
	// Path is the place in the object.
	Path string
}

// Conflicts returns those that Check warns of.
func Conflicts(rules *rule.Set) []Conflict {
	var found []Conflict
	earlier := conflicts{}
	for _, r := range rules.Rules() {
		for _, plain := range writesOf(r) {
			writes := []write{plain}
			if choice, ok := plain.asChoice(); ok {
				writes = append(writes, choice)
			}
			for _, w := range writes {
				other, ok := earlier.record(w)
				if !ok {
					continue
				}
				conflict := Conflict{Winner: other.rule.Name, Loser: r.Name, Path: plain.path.String()}
				if w.wins() {
					conflict.Winner, conflict.Loser = conflict.Loser, conflict.Winner
				}
				found = append(found, conflict)
			}
		}
	}
	return found
}

// wins reports whether the write has its way over an earlier rule's.
func (w write) wins() bool { return w.step.Action == rule.ActionSet }

// record adds a write, and returns one by which an earlier rule can put another value there.
func (c conflicts) record(w write) (other write, found bool) {
	if w.InUnknownItem || w.rule.Audits() {
		return write{}, false
	}
	if w.choice == "" && (!w.isLeaf() || w.buildsOnObject()) {
		return write{}, false
	}
	place := fieldpath.Of(w.path.MapKeys()...).String()
	earlier := c[place]
	c[place] = append(earlier, w)
	i := slices.IndexFunc(earlier, func(e write) bool { return e.rule != w.rule && e.canMeet(w) && e.differsFrom(w) })
	if i < 0 {
		return write{}, false
	}
	return earlier[i], true
}

// add records a write, and warns of its conflict with an earlier one.
func (c conflicts) add(w write) string {
	other, found := c.record(w)
	if !found {
		return ""
	}
	winner := "that rule"
	if w.wins() {
		winner = "this rule"
	}
	name := strconv.Quote(other.rule.Name)
	if origin := other.rule.Definition.Problem(other.At(), ""); origin.File != "" {
		name += fmt.Sprintf(" (%s:%d)", origin.File, origin.Line)
	}
	return fmt.Sprintf("this is %s, but rule %s makes it %s; where both match, %s wins", w.describe(), name, other.describe(), winner)
}

// addChoice is add for the choice that a write makes, if it makes one.
func (c conflicts) addChoice(w write) string {
	if choice, ok := w.asChoice(); ok {
		return c.add(choice)
	}
	return ""
}

// asChoice returns the choice that a write makes among fields that exclude
// each other, such as value and valueFrom.
func (w write) asChoice() (choice write, ok bool) {
	if w.Parent == nil {
		return write{}, false
	}
	last := len(w.path) - 1
	key := w.path[last].Key
	group := w.Parent.Value.Type.Rivals(key)
	if group == nil || w.Value.Literal != nil && w.Parent.Value.Type.Drops(key, w.Value.Literal) {
		return write{}, false
	}
	if w.needsPresence() {
		// The object has made the choice, and the rule only adds to it.
		return write{}, false
	}
	// All the members of a group are filed under one made-up key, so that they meet.
	w.path = w.path[:last].Join(fieldpath.Segment{Key: strings.Join(group, "|")})
	w.choice = key
	return w, true
}

// buildsOnObject reports whether the value may carry on another rule's work
// rather than undo it.
func (w write) buildsOnObject() bool {
	if w.Value.Expr != nil {
		return slices.ContainsFunc([]string{celenv.Self, celenv.Object, celenv.Pod}, w.Value.Expr.Uses)
	}
	hasComputedPart := w.Value.Literal == nil
	return hasComputedPart
}

func (w write) differsFrom(other write) bool {
	if w.choice != "" || w.Value.Literal == nil || other.Value.Literal == nil {
		return w.describe() != other.describe()
	}
	return !w.Value.Type.Same(w.Value.Literal, other.Value.Literal)
}

func (w write) describe() string {
	if w.choice != "" {
		return "a choice of " + w.choice
	}
	if w.Value.Expr != nil {
		return fmt.Sprintf("the result of %q", w.Value.Expr.Source)
	}
	return fmt.Sprintf("%.80s", w.Value.Literal.JSON())
}

// canMeet reports whether one value of one object can get both writes. Two
// different conditions are taken to exclude each other.
func (w write) canMeet(other write) bool {
	exclusive := func(a, b string) bool { return a != "" && b != "" && a != b }
	return w.sharesKindWith(other) && matchesOverlap(w.rule.Match, other.rule.Match, w.kind) &&
		!exclusive(w.rule.Spec.Match.When, other.rule.Spec.Match.When) &&
		!exclusive(source(w.step.When), source(other.step.When)) &&
		slices.EqualFunc(w.path, other.path, segmentsOverlap) &&
		filtersOverlap(w.containers(), other.containers())
}

// sharesKindWith reports whether two writes land in one kind, which a wildcard may stand for.
func (w write) sharesKindWith(other write) bool {
	switch {
	case w.kind.GroupKind == other.kind.GroupKind:
		return true
	case w.kind.IsStandIn() && other.kind.IsStandIn():
		return w.rule.SpansGroup(other.kind.Group) || other.rule.SpansGroup(w.kind.Group)
	case w.kind.IsStandIn():
		return w.rule.Plans(other.kind.GroupKind) != nil
	case other.kind.IsStandIn():
		return other.rule.Plans(w.kind.GroupKind) != nil
	default:
		return false
	}
}

func source(e *celenv.Expression) string {
	if e == nil {
		return ""
	}
	return e.Source
}

// containers returns the step's filter, or that of a container which the path names.
func (w write) containers() rule.ContainerFilter {
	if w.step.Containers != nil {
		return *w.step.Containers
	}
	for i, segment := range w.path[:len(w.path)-1] {
		if segment.Key != kubeschema.AppContainers && segment.Key != kubeschema.InitContainers {
			continue
		}
		for _, test := range w.path[i+1].Tests {
			if slices.Equal(test.Field, []string{"name"}) {
				return rule.ContainerFilter{Names: rule.Globs{test.Value}}
			}
		}
	}
	return rule.ContainerFilter{}
}
