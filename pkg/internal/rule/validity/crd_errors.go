package validity

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/kubegraft/kubegraft/pkg/internal/document/jsontree"
)

// problemsOf turns a validator's errors into problems. It sorts them, since the
// validators range over maps and so return them in no fixed order.
func problemsOf(object *value, errs field.ErrorList) []Problem {
	var problems []Problem
	for _, err := range errs {
		at := object.follow(err.Field)
		problem := problemAt(at.path(), reasonOf(err))
		// A CRD's own messages can be computed from the object.
		problem.Redacted = "the CRD refuses it: " + strings.ToLower(err.Type.String())
		if at.parent != nil {
			// An edit beside the field can be the cause too: adding a struct makes its
			// required fields missing, and a CEL rule may name one field of several that it reads.
			problem.Causes = append(problem.Causes, at.parent.path())
		}
		problems = append(problems, problem)
	}
	slices.SortFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Error(), b.Error()) })
	return problems
}

// reasonOf returns an error's reason without the path that some of them repeat. The
// indices in that path shift as items are added, and an old problem would then look new.
func reasonOf(err *field.Error) string {
	if err.Type == field.ErrorTypeRequired && err.Detail == "" {
		return isRequired
	}
	if _, reason, found := strings.Cut(err.Detail, " in body "); found {
		return reason
	}
	return cmp.Or(err.Detail, strings.ToLower(err.Type.String()))
}

// follow returns the value at a validator's path, such as spec.items[0].labels.a.io/b.
// That does not quote its keys, so they are recognised by looking at the object.
func (v *value) follow(path string) *value {
	path = strings.TrimPrefix(path, ".")
	if path == "" || path == "<nil>" {
		return v
	}
	if inner, bracketed := strings.CutPrefix(path, "["); bracketed {
		token, rest, _ := strings.Cut(inner, "]")
		if v.node.Kind() != jsontree.Array {
			return v.get(token).follow(rest)
		}
		if index, err := strconv.Atoi(token); err == nil && index < len(v.node.Items()) {
			return v.item(index, nil).follow(rest)
		}
		return v
	}
	// A key may have dots in it, so take the longest start of the path that is a key here.
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], ".[") {
		if v.node.Get(path[:end]) != nil {
			return v.get(path[:end]).follow(path[end:])
		}
	}
	return v.get(path)
}
