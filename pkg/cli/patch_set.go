package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/kubegraft/kubegraft/pkg/internal/cluster"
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

func (f *assignmentFlags) assignments() ([]cluster.Assignment, error) {
	var assignments []cluster.Assignment
	for _, text := range f.sets {
		assignment, err := cluster.ParseAssignment(text)
		if err != nil {
			return nil, fmt.Errorf("--set %q: %w", text, err)
		}
		assignments = append(assignments, assignment)
	}
	return assignments, nil
}

func (f *assignmentFlags) scale() cluster.Scale {
	var scale cluster.Scale
	if f.flags.Changed("min-scale") {
		scale.Min = &f.minScale
	}
	if f.flags.Changed("max-scale") {
		scale.Max = &f.maxScale
	}
	return scale
}
