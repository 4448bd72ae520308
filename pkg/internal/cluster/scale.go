package cluster

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Scale is the bounds on a Knative Service's pods. A bound that is nil stays as it
// is, and a Max of 0 stands for no limit.
type Scale struct {
	Min, Max *int32
}

// Check returns an error if no object of the kind can have the bounds.
func (s Scale) Check(kind *kubeschema.Kind) error {
	if s.Min != nil && s.Max != nil && *s.Max > 0 && *s.Min > *s.Max {
		return fmt.Errorf("--min-scale %d is above --max-scale %d", *s.Min, *s.Max)
	}
	if err := checkBound("--min-scale", s.Min, kind); err != nil {
		return err
	}
	return checkBound("--max-scale", s.Max, kind)
}

func checkBound(flag string, pods *int32, kind *kubeschema.Kind) error {
	switch {
	case pods == nil:
		return nil
	case *pods < 0:
		return fmt.Errorf("%s cannot be negative", flag)
	case !kind.IsKnative():
		return fmt.Errorf("%s is for a Knative Service (ksvc) or Configuration, not for %s", flag, kind)
	default:
		return nil
	}
}

// assignments returns those that write the bounds into the stored object's template.
func (s Scale) assignments(stored *jsontree.Node) []Assignment {
	return slices.Concat(assignBound(stored, kubeschema.KnativeMinScale, s.Min), assignBound(stored, kubeschema.KnativeMaxScale, s.Max))
}

// assignBound keeps to the spelling that the object uses. A min-scale beside the user's
// minScale would outlast their next manifest, and silently override the value in it.
func assignBound(stored *jsontree.Node, setting string, pods *int32) []Assignment {
	if pods == nil {
		return nil
	}
	keys := kubeschema.KnativeSpellings(stored.Get(templateAnnotationsPath...), setting)
	if len(keys) == 0 {
		keys = []string{setting}
	}
	var assignments []Assignment
	for _, key := range keys {
		path := fieldpath.Of(templateAnnotationsPath...).Join(fieldpath.Of(key)...)
		assignments = append(assignments, Assignment{Path: path, Value: strconv.Itoa(int(*pods))})
	}
	return assignments
}

// boundOf returns the bound that Knative reads from an object's template, or 0 if there is none.
func boundOf(object *jsontree.Node, setting string) int {
	annotations := object.Get(templateAnnotationsPath...)
	keys := kubeschema.KnativeSpellings(annotations, setting)
	if len(keys) == 0 {
		return 0
	}
	// Knative has a clear message of its own for a bound that is not a number.
	pods, _ := strconv.Atoi(annotations.Get(keys[0]).Text())
	return pods
}

// crossedBounds says what to do about an object whose minimum is above its maximum, or returns "".
// That is no reason to keep a patch back: if a rule wrote the maximum, the webhook takes it out again.
func crossedBounds(object *jsontree.Node) string {
	minimum, maximum := boundOf(object, kubeschema.KnativeMinScale), boundOf(object, kubeschema.KnativeMaxScale)
	if maximum <= 0 || minimum <= maximum {
		return ""
	}
	return fmt.Sprintf("the minimum scale of %d is above the maximum of %d; give both --min-scale and --max-scale, where a maximum of 0 means no limit", minimum, maximum)
}

// lostMaximumNotes tells of a maximum that the patch kept and that the server's answer lacks.
// The user did not ask to lift it, and it may be all that limits the cost of the Service.
func lostMaximumNotes(patched, answer *jsontree.Node) []string {
	maximum := boundOf(patched, kubeschema.KnativeMaxScale)
	if maximum == 0 || boundOf(answer, kubeschema.KnativeMaxScale) != 0 {
		return nil
	}
	return []string{fmt.Sprintf("note: the maximum scale of %d came from a rule, and no longer applies; to have a maximum, give --max-scale", maximum)}
}
