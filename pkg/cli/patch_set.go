package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// assignmentFlags are --set, and its short forms for Knative.
type assignmentFlags struct {
	sets               []string
	minScale, maxScale int32
	flags              *pflag.FlagSet
}

func (f *assignmentFlags) addFlags(cmd *cobra.Command) {
	f.flags = cmd.Flags()
	f.flags.StringArrayVar(&f.sets, "set", nil, "`PATH=VALUE`, with a path as in rules; may be repeated")
	f.flags.Int32Var(&f.minScale, "min-scale", 0, "the fewest pods of a Knative Service")
	f.flags.Int32Var(&f.maxScale, "max-scale", 0, "the most pods of a Knative Service, or 0 for no limit")
}

func (f *assignmentFlags) assigns() bool {
	return slices.ContainsFunc([]string{"set", "min-scale", "max-scale"}, f.flags.Changed)
}

func (f *assignmentFlags) assignments(kind *kubeschema.Kind) ([]cluster.Assignment, error) {
	assignments, err := f.scale(kind)
	if err != nil {
		return nil, err
	}
	for _, text := range f.sets {
		assignment, err := cluster.ParseAssignment(text)
		if err != nil {
			return nil, fmt.Errorf("--set %q: %w", text, err)
		}
		assignments = append(assignments, assignment)
	}
	return assignments, nil
}

func (f *assignmentFlags) scale(kind *kubeschema.Kind) (assignments []cluster.Assignment, err error) {
	if f.maxScale > 0 && f.minScale > f.maxScale {
		return nil, fmt.Errorf("--min-scale %d is above --max-scale %d", f.minScale, f.maxScale)
	}
	for _, bound := range []struct {
		flag, annotation string
		pods             int32
	}{{"min-scale", kubeschema.KnativeMinScale, f.minScale}, {"max-scale", kubeschema.KnativeMaxScale, f.maxScale}} {
		switch {
		case !f.flags.Changed(bound.flag):
		case bound.pods < 0:
			return nil, fmt.Errorf("--%s cannot be negative", bound.flag)
		case !kind.IsKnative():
			return nil, fmt.Errorf("--%s is for a Knative Service (ksvc) or Configuration, not for %s", bound.flag, kind)
		default:
			path := fieldpath.Of(kind.PodPath...).Join(fieldpath.Of("metadata", "annotations", bound.annotation)...)
			assignments = append(assignments, cluster.Assignment{Path: path, Value: strconv.Itoa(int(bound.pods))})
		}
	}
	return assignments, nil
}
