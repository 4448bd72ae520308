// Package matchcel writes a rule's match as CEL for the API server to evaluate. The
// webhook's registration and exported policies both use it. Every test that it returns
// can be joined to others with &&, and none can fail.
package matchcel

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/kubegraft/kubegraft/pkg/internal/rule"
	"github.com/kubegraft/kubegraft/pkg/internal/rule/exempt"
)

// RequestNamespace is the name of the request's namespace, or "" for a cluster-scoped kind.
const RequestNamespace = `request.?namespace.orValue("")`

// plainName leaves out names with "__", in which the API server would read an escape.
var plainName = regexp.MustCompile(`^[A-Za-z](_?[A-Za-z0-9])*$`)

// IsField reports whether a key can be written after a dot.
func IsField(key string) bool {
	return plainName.MatchString(key) && !slices.Contains([]string{"in", "true", "false", "null"}, key)
}

// Optional returns the value that keys lead to, as an optional.
func Optional(from string, keys ...string) string {
	text := []string{from}
	for _, key := range keys {
		if IsField(key) {
			text = append(text, ".?", key)
		} else {
			text = append(text, "[?", strconv.Quote(key), "]")
		}
	}
	return strings.Join(text, "")
}

// Lacks returns the test that the object in a variable does not have a mark.
func Lacks(variable string, mark exempt.Mark) string {
	return "!" + Optional(variable, mark.Path...) + ".hasValue()"
}

// NamespaceTests returns the tests of match.namespaces and match.excludeNamespaces on a namespace's name.
func NamespaceTests(name string, match rule.Match) []string {
	return NameTests(name, match.Namespaces, match.ExcludeNamespaces)
}

// NameTests returns the tests that a text is among some globs, if there are any, and is not among others.
func NameTests(text string, included, excluded rule.Globs) []string {
	var tests []string
	if len(included) > 0 {
		tests = append(tests, among(text, included))
	}
	if len(excluded) > 0 {
		tests = append(tests, "!("+among(text, excluded)+")")
	}
	return tests
}

func among(text string, globs rule.Globs) string {
	if globs.Literal() {
		return text + " in " + List(globs)
	}
	patterns := make([]string, len(globs))
	for i, glob := range globs {
		patterns[i] = strings.ReplaceAll(regexp.QuoteMeta(glob), `\*`, ".*")
	}
	return fmt.Sprintf("%s.matches(%q)", text, "^("+strings.Join(patterns, "|")+")$")
}

// LabelTests returns the tests of a selector, which may be nil, on the object in a variable.
func LabelTests(variable string, selector *metav1.LabelSelector) []string {
	if selector == nil {
		return nil
	}
	var tests []string
	for _, key := range slices.Sorted(maps.Keys(selector.MatchLabels)) {
		tests = append(tests, labelIn(variable, key, []string{selector.MatchLabels[key]}))
	}
	for _, requirement := range selector.MatchExpressions {
		switch requirement.Operator {
		case metav1.LabelSelectorOpIn:
			tests = append(tests, labelIn(variable, requirement.Key, requirement.Values))
		case metav1.LabelSelectorOpNotIn:
			tests = append(tests, "!("+labelIn(variable, requirement.Key, requirement.Values)+")")
		case metav1.LabelSelectorOpExists:
			tests = append(tests, label(variable, requirement.Key)+".hasValue()")
		case metav1.LabelSelectorOpDoesNotExist:
			tests = append(tests, "!"+label(variable, requirement.Key)+".hasValue()")
		}
	}
	return tests
}

func label(variable, key string) string {
	return fmt.Sprintf("%s.?metadata.?labels[?%q]", variable, key)
}

// labelIn reads an absent label as a value that no selector may hold.
func labelIn(variable, key string, values []string) string {
	return label(variable, key) + `.orValue("(none)") in ` + List(values)
}

// List returns a CEL list of distinct strings. CEL reads Go's quoting of valid UTF-8 as Go does.
func List(values []string) string {
	quoted := slices.Compact(slices.Sorted(slices.Values(values)))
	for i, value := range quoted {
		quoted[i] = strconv.Quote(value)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
