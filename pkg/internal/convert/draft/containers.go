package draft

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/operators"

	"github.com/kubegraft/kubegraft/pkg/api/v1alpha1"
	"github.com/kubegraft/kubegraft/pkg/internal/convert/celsyntax"
	"github.com/kubegraft/kubegraft/pkg/internal/document/fieldpath"
	"github.com/kubegraft/kubegraft/pkg/internal/kubeschema"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/celenv"
)

// containerTypes returns the types of the containers in one of a pod's lists, or nil for any other field.
func containerTypes(list string) []v1alpha1.ContainerType {
	switch list {
	case kubeschema.AppContainers:
		return []v1alpha1.ContainerType{v1alpha1.ContainerApp}
	case kubeschema.InitContainers:
		return []v1alpha1.ContainerType{v1alpha1.ContainerInit, v1alpha1.ContainerSidecar}
	case kubeschema.EphemeralContainers:
		return []v1alpha1.ContainerType{v1alpha1.ContainerEphemeral}
	default:
		return nil
	}
}

// onContainers gives the target Containers to a step of a pod whose each starts with spec.containers[*] or the like.
func (s step) onContainers(containerWhen []celsyntax.Expr) (targeted step, ok bool) {
	const depth = 3
	if len(s.each) < depth || s.each[0].Key != "spec" || containerTypes(s.each[1].Key) == nil || !s.each[2].Items() {
		return s, len(containerWhen) == 0
	}
	filter := v1alpha1.ContainerFilter{Types: containerTypes(s.each[1].Key)}
	for _, test := range s.each[2].Tests {
		if !narrow(&filter, fieldTest(test)) {
			return s, len(containerWhen) == 0
		}
	}
	if len(s.each) == depth {
		s.when = narrowByAll(&filter, slices.Concat(containerWhen, s.when))
	} else if unsaid := narrowByAll(&filter, containerWhen); len(unsaid) > 0 {
		// Here self is an item within the container, so the step's when cannot take these tests.
		return s, false
	}
	s.target, s.containers, s.each = v1alpha1.TargetContainers, filter, s.each[depth:]
	return s, true
}

func fieldTest(test fieldpath.Test) celsyntax.Expr {
	return celsyntax.Equals(celsyntax.Select(celsyntax.Ident(celenv.Self), test.Field...), celsyntax.String(test.Value))
}

// narrowByAll makes those tests part of a filter that it can say, and returns the others.
func narrowByAll(filter *v1alpha1.ContainerFilter, tests []celsyntax.Expr) []celsyntax.Expr {
	var unsaid []celsyntax.Expr
	for _, test := range tests {
		if !narrow(filter, test) {
			unsaid = append(unsaid, test)
		}
	}
	return unsaid
}

// narrow makes a test part of a filter, if the filter can say it.
func narrow(filter *v1alpha1.ContainerFilter, test celsyntax.Expr) bool {
	if globs, ok := globsOf(test, "name"); ok && filter.Names == nil {
		filter.Names = globs
		return true
	}
	if globs, ok := globsOf(test, "image"); ok && filter.Images == nil {
		filter.Images = globs
		return true
	}
	globs, ok := globsOf(celsyntax.Not(test), "name")
	if ok {
		filter.ExcludeNames = append(filter.ExcludeNames, globs...)
	}
	return ok
}

// globsOf returns globs that match a field of self just when a test holds.
func globsOf(test celsyntax.Expr, field string) ([]string, bool) {
	var globs []string
	for _, alternative := range celsyntax.Operands(operators.LogicalOr, test) {
		parts := celsyntax.Children(alternative)
		if len(parts) != 2 || celsyntax.Format(parts[0]) != celenv.Self+"."+field {
			return nil, false
		}
		before, after, texts := "", "", []celsyntax.Expr{parts[1]}
		switch celsyntax.Function(alternative) {
		case operators.Equals:
		case operators.In:
			texts = parts[1].AsList().Elements()
		case "startsWith":
			after = "*"
		case "endsWith":
			before = "*"
		case "contains":
			before, after = "*", "*"
		default:
			return nil, false
		}
		for _, literal := range texts {
			text, _ := celsyntax.Text(literal)
			if text == "" || strings.Contains(text, "*") {
				return nil, false
			}
			globs = append(globs, before+text+after)
		}
		if len(texts) == 0 {
			return nil, false
		}
	}
	return globs, true
}
