package rule

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
)

// UnsupportedError says that a rule does not run on some of its kinds, because it
// writes something that the cluster in use cannot store, or does not fit a CRD there.
type UnsupportedError struct {
	// Kinds are those that the rule does not run on.
	Kinds    []*kubeschema.Kind
	Problems Problems
}

func (e *UnsupportedError) Error() string {
	lines := make([]string, len(e.Problems))
	for i, problem := range e.Problems {
		lines[i] = problem.String()
	}
	return fmt.Sprintf("%s; so the rule does not run on %s", strings.Join(lines, "; "), KindNames(e.Kinds))
}

// KindNames lists kinds for a message.
func KindNames(kinds []*kubeschema.Kind) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = nameOf(kind)
	}
	return strings.Join(names, ", ")
}

// unsupportedProblems returns the problems of a plan that would have none on a
// cluster with every field, or nil if there is no such plan.
func unsupportedProblems(plans []*Plan) Problems {
	for _, plan := range plans {
		problems, _ := errors.AsType[Problems](plan.Err)
		if !slices.ContainsFunc(problems, func(problem Problem) bool { return !problem.unavailable }) {
			return problems
		}
	}
	return nil
}

// leaveOut keeps a rule that is being compiled from running on a kind.
func (r *Rule) leaveOut(kind *kubeschema.Kind, problems Problems) {
	if r.Unsupported == nil {
		r.Unsupported = &UnsupportedError{}
	}
	r.Unsupported.Kinds = append(r.Unsupported.Kinds, kind)
	for _, problem := range problems {
		if !slices.Contains(r.Unsupported.Problems, problem) {
			r.Unsupported.Problems = append(r.Unsupported.Problems, problem)
		}
	}
	r.Kinds = slices.DeleteFunc(r.Kinds, func(other *kubeschema.Kind) bool { return other == kind })
	delete(r.plans, kind.GroupKind)
	// A wildcard beside the kind's name must not bring it back.
	if r.HasWildcard() {
		r.ExcludedKinds.Kinds = append(r.ExcludedKinds.Kinds, kind.GroupKind)
	}
}
