package celsyntax

import (
	"regexp"
	"strings"
)

// Glob returns the test that a string matches one of some patterns, in
// which * stands for any text and ? for one character.
func Glob(subject Expr, patterns ...string) Expr {
	var literals []string
	var tests []Expr
	for _, pattern := range patterns {
		if HasWildcard(pattern) {
			tests = append(tests, Fold(wildcardTest(subject, pattern)))
		} else {
			literals = append(literals, pattern)
		}
	}
	return Or(OneOf(subject, literals), Or(tests...))
}

// HasWildcard reports whether a pattern of Glob matches anything but itself.
func HasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?") }

func wildcardTest(subject Expr, pattern string) Expr {
	middle := strings.Trim(pattern, "*")
	openStart, openEnd := strings.HasPrefix(pattern, "*"), strings.HasSuffix(pattern, "*")
	switch {
	case middle == "":
		return Bool(true)
	case middle == "?" && (openStart || openEnd):
		return Not(Equals(subject, String("")))
	case HasWildcard(middle):
		expression := strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern))
		return Method(subject, "matches", String("(?s)^"+expression+"$"))
	case openStart && openEnd:
		return Method(subject, "contains", String(middle))
	case openStart:
		return Method(subject, "endsWith", String(middle))
	default:
		return Method(subject, "startsWith", String(middle))
	}
}
