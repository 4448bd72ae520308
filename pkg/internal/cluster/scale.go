package cluster

import (
	"fmt"
	"strconv"

	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// Scale is the bounds on a Knative Service's pods. A bound that is nil stays as it
// is, and a Max of 0 stands for no limit.
type Scale struct {
	Min, Max *int32
}

// Assignments returns those that write the bounds into the pod template's annotations.
func (s Scale) Assignments(kind *kubeschema.Kind) ([]Assignment, error) {
	if s.Min != nil && s.Max != nil && *s.Max > 0 && *s.Min > *s.Max {
		return nil, fmt.Errorf("--min-scale %d is above --max-scale %d", *s.Min, *s.Max)
	}
	var assignments []Assignment
	if s.Min != nil {
		if err := checkBound("--min-scale", *s.Min, kind); err != nil {
			return nil, err
		}
		assignments = append(assignments, assignBound(kubeschema.KnativeMinScale, *s.Min, kind))
	}
	if s.Max != nil {
		if err := checkBound("--max-scale", *s.Max, kind); err != nil {
			return nil, err
		}
		assignments = append(assignments, assignBound(kubeschema.KnativeMaxScale, *s.Max, kind))
	}
	return assignments, nil
}

func checkBound(flag string, pods int32, kind *kubeschema.Kind) error {
	if pods < 0 {
		return fmt.Errorf("%s cannot be negative", flag)
	}
	if !kind.IsKnative() {
		return fmt.Errorf("%s is for a Knative Service (ksvc) or Configuration, not for %s", flag, kind)
	}
	return nil
}

func assignBound(annotation string, pods int32, kind *kubeschema.Kind) Assignment {
	path := fieldpath.Of(kind.PodPath...).Join(fieldpath.Of("metadata", "annotations", annotation)...)
	return Assignment{Path: path, Value: strconv.Itoa(int(pods))}
}
