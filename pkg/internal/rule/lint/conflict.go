package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// conflicts holds the writes seen so far, by kind and field.
type conflicts map[field][]write

type field struct {
	kind kubeschema.GroupKind
	keys string
}

// add records a write, and warns if an earlier rule can put another value there.
func (c conflicts) add(w write) string {
	if w.vague || w.rule.Audits() || w.choice == "" && (!w.isLeaf() || w.buildsOnObject()) {
		return ""
	}
	place := field{w.kind.GroupKind, fieldpath.Of(w.path.MapKeys()...).String()}
	earlier := c[place]
	c[place] = append(earlier, w)
	i := slices.IndexFunc(earlier, func(e write) bool { return e.rule != w.rule && e.canMeet(w) && e.differsFrom(w) })
	if i < 0 {
		return ""
	}
	other, winner := earlier[i], "that rule"
	if w.step.Action == rule.ActionSet {
		winner = "this rule"
	}
	origin := other.rule.Definition.Problem(other.at, "")
	return fmt.Sprintf("this is %s, but rule %q (%s:%d) makes it %s; where both match, %s wins",
		w.describe(), other.rule.Name, origin.File, origin.Line, other.describe(), winner)
}

// addChoice is add for the choice that a write makes among fields that exclude
// each other, such as value and valueFrom.
func (c conflicts) addChoice(w write) string {
	if w.parent == nil {
		return ""
	}
	last := len(w.path) - 1
	key := w.path[last].Key
	group := w.parent.Type.Rivals(key)
	if group == nil || w.value.Literal != nil && w.parent.Type.Drops(key, w.value.Literal) {
		return ""
	}
	w.path, w.choice = w.path[:last].Join(fieldpath.Segment{Key: strings.Join(group, "|")}), key
	return c.add(w)
}

// buildsOnObject reports whether the value may carry on another rule's work
// rather than undo it.
func (w write) buildsOnObject() bool {
	return w.value.Expr != nil && slices.ContainsFunc([]string{celenv.Self, celenv.Object, celenv.Pod}, w.value.Expr.Uses) ||
		w.value.Expr == nil && w.value.Literal == nil
}

func (w write) differsFrom(other write) bool {
	if w.choice != "" || w.value.Literal == nil || other.value.Literal == nil {
		return w.describe() != other.describe()
	}
	return !w.value.Type.Same(w.value.Literal, other.value.Literal)
}

func (w write) describe() string {
	if w.choice != "" {
		return "a choice of " + w.choice
	}
	if w.value.Expr != nil {
		return fmt.Sprintf("the result of %q", w.value.Expr.Source)
	}
	return fmt.Sprintf("%.80s", w.value.Literal.JSON())
}

// canMeet reports whether one value of one object can get both writes. Two
// different conditions are taken to exclude each other.
func (w write) canMeet(other write) bool {
	exclusive := func(a, b string) bool { return a != "" && b != "" && a != b }
	return matchesOverlap(w.rule.Match, other.rule.Match, w.kind) &&
		!exclusive(w.rule.Spec.Match.When, other.rule.Spec.Match.When) &&
		!exclusive(source(w.step.When), source(other.step.When)) &&
		slices.EqualFunc(w.path, other.path, segmentsOverlap) &&
		filtersOverlap(w.containers(), other.containers())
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
